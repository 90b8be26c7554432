import subprocess
import sys

import numpy as np

import gnnviz
from gnnviz import spectral
from gnnviz.graphs.statistics import statistics
from gnnviz.jobs import cache, codecs
from gnnviz.jobs.work import graphs
from gnnviz.runs import Store


def test_a_request_is_known_by_its_arguments_however_they_are_passed():
    assert graphs.spectrum("a", "normalised") == graphs.spectrum(kind="normalised", dataset="a")
    assert len({graphs.layout("a"), graphs.layout("b"), graphs.groups("a")}) == 3


def test_a_result_comes_back_with_its_type_and_a_damaged_one_is_dropped():
    karate = gnnviz.load("karate")
    request = graphs.statistics(Store().keep(karate))
    assert request.result() is None
    assert request.compute() == request.result() == statistics(karate.graph)
    cache.result_path(request.key).write_bytes(b"damaged")
    assert (request.result(), request.done) == (None, False)


def test_a_dataclass_keeps_its_arrays_numbers_and_blanks():
    codec, bands = codecs.by_field(spectral.Response), np.arange(3.0)
    found = codec.decode(codec.encode(spectral.Response(bands, bands, bands, None, None, exact=True)))
    assert (found.gain.tolist(), found.transfer, type(found.exact)) == ([0, 1, 2], None, bool)


def test_asking_for_jobs_imports_no_torch():
    code = """
import importlib, pkgutil, sys
from gnnviz.jobs import work
for module in pkgutil.iter_modules(work.__path__, "gnnviz.jobs.work."):
    importlib.import_module(module.name)
print(sorted({"torch", "sklearn", "openTSNE"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
