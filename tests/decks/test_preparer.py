"""What slides need is made once, ahead of time, and nearest to the presenter first."""

import pytest

from gnnviz.decks import Deck, Slide, SlideSubject
from gnnviz.decks.preparer import Pending, Preparer
from gnnviz.exceptions import GnnvizError
from gnnviz.jobs import Job
from gnnviz.runs import Store
from gnnviz.views.board import Board
from gnnviz.views.view import Options, View
from tests.inline import InlinePool
from tests.waiting import wait_for

RUN = View("run", Options, lambda context, options: Board(link=RUN.link(context.run)), "present")
# Each slide's run has its place as its seed.
DECK = Deck(
    title="Seeds",
    slides=[
        Slide(
            id=f"seed-{seed}",
            title="A run",
            view="run",
            subjects={"it": SlideSubject(graph="karate", model="gcn", settings={"epochs": 1, "seed": seed})},
        )
        for seed in range(4)
    ],
)


class HeldPool(InlinePool):
    """Its runs wait until they are let through."""

    def __init__(self):
        self.jobs = []

    def train(self, run, device, background):
        self.jobs.append(Job(None, run))
        return self.jobs[-1]

    def waiting(self):
        [job] = wait_for(lambda: [job for job in self.jobs if job.active])
        return job

    def let_through(self, count=1):
        seeds = []
        for _ in range(count):
            job = self.waiting()
            job.state = super().train(job.run, "cpu", background=True).state
            seeds.append(job.run.recipe.flat()["seed"])
        return seeds


@pytest.fixture
def opened(home):
    """Opens a deck as a newly started server would."""
    preparers = []

    def start(deck=DECK, place=0):
        pool = HeldPool()
        preparers.append(Preparer(pool, {"run": RUN}))
        preparers[-1].open(deck, place)
        return preparers[-1], pool

    yield start
    wait_for(lambda: not any(preparer.preparing for preparer in preparers))


def test_the_nearest_slides_come_first_and_a_jump_changes_the_order(opened):
    preparer, pool = opened(place=1)
    with pytest.raises(Pending, match="Training the model"):
        preparer.board(DECK.slides[1], {})
    pool.waiting()
    preparer.focus(DECK, 3)
    seeds = pool.let_through(4)
    assert seeds == [1, 3, 2, 0]


def test_runs_outlast_the_server_and_a_deleted_one_is_made_again(opened):
    first, pool = opened()
    pool.let_through(4)
    wait_for(lambda: not first.preparing)
    second, pool = opened()
    run = second.board(DECK.slides[2], {}).link.subject
    wait_for(lambda: not second.preparing)
    assert run.status.state == "finished" and pool.jobs == []
    Store().delete(run)
    with pytest.raises(Pending):
        second.board(DECK.slides[2], {})
    assert pool.let_through() == [2]
    assert second.board(DECK.slides[2], {}).link.subject != run


def test_a_failed_run_is_told_of_and_tried_again_on_reload(opened):
    deck = Deck(title="One", slides=DECK.slides[:1])
    preparer, pool = opened(deck)
    job = pool.waiting()
    job.run.fail("The disk is full.")
    job.message, job.state = "The disk is full.", "failed"
    with pytest.raises(GnnvizError, match=r"The disk is full\. Reload"):
        preparer.board(deck.slides[0], {})
    preparer.open(deck, 0)
    pool.let_through()
    assert Store().runs() == [preparer.board(deck.slides[0], {}).link.subject]


def test_an_unknown_view_spoils_only_its_own_slide(opened):
    deck = Deck(title="Newer", slides=[Slide(id="new", title="New", view="hologram"), DECK.slides[0]])
    preparer, pool = opened(deck)
    assert pool.let_through() == [0]
    with pytest.raises(GnnvizError, match="'hologram'"):
        preparer.board(deck.slides[0], {})
