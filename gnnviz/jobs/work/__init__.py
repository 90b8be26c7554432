"""The jobs that workers do, by subject. ``gnnviz.jobs.request`` says how one is written and asked for."""
