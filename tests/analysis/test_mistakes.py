import numpy as np

from gnnviz.figures import mistakes


def test_a_confusion_matrix_writes_counts_and_shades_by_the_true_class():
    first, second = mistakes.confusion_matrix(np.array([[900, 100], [0, 2]]), ["many", "few"])["columns"][1:]
    np.testing.assert_array_equal([first["values"], second["values"]], [[900, np.nan], [100, 2]])
    np.testing.assert_allclose([first["shades"], second["shades"]], [[0.9, 0], [0.1, 1]])


def test_of_very_many_classes_the_largest_are_shown_and_it_says_so():
    counts, classes = np.diag(np.arange(300)), [f"c{index}" for index in range(300)]
    matrix, table = mistakes.confusion_matrix(counts, classes), mistakes.class_table(counts, classes)
    assert matrix["rows"] == table["columns"][0]["values"] == classes[100:]
    assert "largest 200 of 300" in matrix["title"] and "largest 200 of 300" in table["title"]
