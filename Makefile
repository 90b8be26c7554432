PYTHON ?= python3
BIN := .venv/bin
APT := apt-get update -qq && apt-get install -y -qq --no-install-recommends
# The benchmarks read real data from here, and download what isn't there.
DATA := $(if $(wildcard ../shared/data/pyg),GNNVIZ_DATA=$${GNNVIZ_DATA:-../shared/data/pyg})

.PHONY: run setup test pytest lint lint-js browser debian-browser npm accuracy bench images

run: setup
	$(BIN)/gnnviz $(if $(PORT),--port $(PORT))

setup: .venv/installed

# For speed, Chromium is fetched while pip installs, mypy works while tests wait for the browser, and Python compiles only
# the modules that are used, once.
test: export PYTHONDONTWRITEBYTECODE :=
test:
	$(MAKE) -j 2 lint pytest PIP_ARGS=--no-compile

pytest: browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	nice $(BIN)/mypy
	$(BIN)/lint-imports

# Files that begin with `// @ts-nocheck` are older than these checks, and are searched only for import circles.
lint-js: node_modules/installed
	node_modules/.bin/biome lint --error-on-warnings $$(grep -rL --include='*.js' '^// @ts-nocheck' assets)
	node_modules/.bin/biome lint --only=noImportCycles assets
	node_modules/.bin/tsc --checkJs

# Uses a Chromium on PATH. Otherwise installs Debian's when run as root, or else Playwright's own.
browser: .venv/installed-dev debian-browser
	@$(BIN)/python -c "import sys; from tests.browser.driver import browser_path; sys.exit(not browser_path())" \
	|| $(BIN)/playwright install --with-deps chromium

# After npm, since only one apt-get can run at a time.
debian-browser: npm
	-@[ -n "$$GNNVIZ_BROWSER$$(command -v chromium-headless-shell || command -v chromium)" ] || [ "$$(id -u)" != 0 ] || [ -e /etc/lsb-release ] \
	|| { $(APT) chromium-headless-shell fonts-liberation; }

# Uses an npm on PATH. Otherwise installs the system's when run as root.
npm:
	@[ -n "$$(command -v npm)" ] || { [ "$$(id -u)" = 0 ] && $(APT) npm; } \
	|| { echo "The JavaScript checks need Node.js and npm. Install them, and run this again."; exit 1; }

accuracy: setup
	$(DATA) $(BIN)/python -m benchmarks.accuracy $(ARGS)

bench: setup
	$(DATA) $(BIN)/python -m benchmarks.speed $(ARGS)

images: browser
	$(BIN)/python -m docs.images.make

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install $(PIP_ARGS) -r requirements.txt
	$(BIN)/pip install --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install $(PIP_ARGS) -r requirements-dev.txt
	touch $@

node_modules/installed: package-lock.json | npm
	npm ci --no-audit --no-fund
	touch $@
