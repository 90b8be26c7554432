"""How a finished run did, in the way that suits its task."""

from __future__ import annotations

import numpy as np
import streamlit as st

from gnnviz.analysis import folds, predictions
from gnnviz.figures import mistakes, run_scenes
from gnnviz.graphs import Part, Target
from gnnviz.recipes import remarks
from gnnviz.runs import Run, Snapshot
from gnnviz.runs.scores import METRIC_NAMES, format_score
from gnnviz.ui import canvas, state, text
from gnnviz.ui.panels import graph_view

_MOST_POINTS = 3000


def results(run: Run) -> None:
    status, snapshot = run.status, run.snapshot()
    if status.best_epoch is None or snapshot is None or run.parts is None:
        return
    st.subheader("Results", anchor=False)
    by_folds = folds.has_folds(run)
    with st.container(horizontal=True, gap="large"):
        for name, score in status.scores.items():
            if score is not None:
                st.metric(f"Test {METRIC_NAMES[name]}", format_score(name, score), width="content")
        if status.validation is not None:
            st.metric(
                f"Validation {METRIC_NAMES[status.metric]}" + ", folds' best" * by_folds,
                format_score(status.metric, status.validation),
                width="content",
            )
        st.metric(
            "Median best epoch" if by_folds else "Best epoch",
            f"{status.best_epoch} of {status.epochs}",
            width="content",
        )
        st.metric("Device", status.device.upper(), help=text.plain(status.device_name), width="content")
    text.caption(_method(run, run.parts), *remarks(run.dataset, run.recipe))

    target = run.dataset.target
    predicted = run.result.get("probe") if snapshot.output is None else run_scenes.decided(snapshot.output, target)
    if run.recipe.task.name == "link":
        _links(run)
    elif target is not None and predicted is not None:
        part = predictions.scored_part(run.parts)
        rows = np.flatnonzero(run.parts == part)
        if target.classes is None:
            _regression(run, target, predicted, rows, part)
        else:
            _classes(target, predicted, rows, part)
    if run.dataset.many:
        _gallery(run, snapshot)


def _method(run: Run, parts: np.ndarray) -> str:
    task, split = run.recipe.task.name, run.recipe.split.split
    counts = ", ".join(f"{np.sum(parts == part):,} {predictions.PART_NAMES[part]}" for part in tuple(Part)[1:])
    if run.recipe.own:
        scored = f"Its output was scored by your masks: {counts} {'graphs' if run.dataset.many else 'nodes'}."
        return f"Recorded from your own model. {'Its output is not scored.' if task == 'embed' else scored}"
    if task == "graph":
        return _fold_method(run)
    if task == "link":
        return f"Held-out edges, which carried no messages, against as many non-edges ({split} split)."
    if task == "embed":
        if "probe" not in run.result:
            return "There are no labels to score the embeddings by. The Embeddings page shows them."
        return (
            f"Trained without labels, and scored by a linear model on the embeddings ({split} split: {counts} nodes)."
        )
    return f"The {split} split has {counts} nodes."


def _fold_method(run: Run) -> str:
    def listed(name: str, form: str = ".0%") -> str:
        return ", ".join(format(value, form) for value in run.result[name])

    said = "Each graph was tested by the network of the fold that never saw it, at that fold's best epoch"
    said += f" ({listed('fold_epochs', 'd')})" if "fold_epochs" in run.result else ""
    said += f": {listed('fold_accuracies')}."
    if curve := [row["validation_score"] for row in run.history if "validation_score" in row]:
        said += " The validation figure is the mean of the folds' best scores"
        said += f" ({listed('fold_validations')})" if "fold_validations" in run.result else ""
        said += f". The curve is their mean at each epoch, and peaks at {max(curve):.1%}."
    return said


def _classes(target: Target, predicted: np.ndarray, rows: np.ndarray, part: Part) -> None:
    assert target.classes is not None
    counts = predictions.confusion(target.values[rows], predicted[rows], len(target.classes))
    height = f"{min(90 + 34 * len(counts), 480)}px"
    left, right = st.columns(2, gap="medium")
    with left:
        canvas.show(mistakes.confusion_matrix(counts, target.classes), "confusion", height)
        st.caption(
            f"Confusion matrix of the {predictions.PART_NAMES[part]} set. Whatever is off the diagonal is a mistake."
        )
    with right:
        canvas.show(mistakes.class_table(counts, target.classes), "class-scores", height)
        st.caption("Precision: how often this prediction is right. Recall: how much of this class is found.")


def _regression(run: Run, target: Target, predicted: np.ndarray, rows: np.ndarray, part: Part) -> None:
    from gnnviz.figures import plots

    shown = np.random.default_rng(0).permutation(rows)[:_MOST_POINTS]
    left, right = st.columns(2, gap="medium")
    with left:
        names = run.dataset.graph.shown_names[shown]
        canvas.plot(
            plots.predicted_against_true(target.values[shown], predicted[shown], names, target.name), "predicted"
        )
        which = f"{len(shown):,} of the {len(rows):,}" if len(shown) < len(rows) else "The"
        st.caption(f"{which} {predictions.PART_NAMES[part]} nodes. A perfect model puts them all on the diagonal.")
    with right:
        fill = run_scenes.residual_fill(predicted, target)
        graph_view.draw(run.dataset, fill, "residuals", "360px")
        st.caption(
            "Red is predicted too high, blue too low. Patches of one colour are something that the model missed."
        )


def _links(run: Run) -> None:
    from gnnviz.figures import plots

    left, right = st.columns(2, gap="medium")
    if "test_scores" in run.result:
        with left:
            canvas.plot(plots.roc_curve(*predictions.roc(run.result["test_joined"], run.result["test_scores"])), "roc")
            st.caption("ROC curve of the test pairs. Guessing follows the diagonal; AUC is the area under the curve.")
    with right:
        names = run.dataset.graph.shown_names[run.result["missing_pairs"]]
        table = {"from": names[0], "to": names[1], "score": run.result["missing_scores"]}
        st.dataframe(
            table, height=360, hide_index=True, column_config={"score": st.column_config.NumberColumn(format="%.2f")}
        )
        st.caption(
            f"The likeliest missing edges at the best epoch, by z_u · z_v. The first {run_scenes.DRAWN_LINKS} are dashed there."
        )


def _gallery(run: Run, snapshot: Snapshot) -> None:
    dataset, target = run.dataset, run.dataset.target
    assert target is not None and snapshot.output is not None
    wrong = np.flatnonzero(target.known & (snapshot.output.argmax(axis=1) != target.values))
    groups = {
        "All graphs": np.arange(dataset.num_graphs),
        "Mistakes": wrong,
        "Unlabelled": np.flatnonzero(~target.known),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        options = [name for name, graphs in groups.items() if len(graphs)]
        graphs = groups[
            state.choice(
                st.segmented_control, "Gallery", "gallery", options, required=True, label_visibility="collapsed"
            )
        ]
        pages = -(-len(graphs) // graph_view.GALLERY_GRAPHS)
        page = st.pagination(pages, key=f"gallery-page-{pages}") if pages > 1 else 1
    shown = tuple(graphs[(page - 1) * graph_view.GALLERY_GRAPHS :][: graph_view.GALLERY_GRAPHS].tolist())
    scene, _ = graph_view.gallery_scene(dataset, graph_view.target_fill(dataset), shown)
    canvas.show(
        scene | run_scenes.gallery_predictions(dataset, snapshot, graph_view.gallery(dataset, shown)[1]),
        "gallery",
        "520px",
    )
    st.caption("Each graph has the colour of its predicted class. Hover over one for its true class.")
