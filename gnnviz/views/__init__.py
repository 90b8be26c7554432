"""Views as data: frozen options, and a function from a run or a graph and those options to a board.

``view`` has the types that a view is made of, ``board`` and ``controls`` what a board holds, and ``registry`` every
view that a slide can name. Nothing here imports Streamlit: a page, a slide and a replay are hosts of the same board.
"""
