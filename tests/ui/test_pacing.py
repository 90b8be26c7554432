from gnnviz.ui import pacing


def test_a_crowd_polls_no_more_than_a_few_would_and_speeds_up_once_it_leaves(monkeypatch):
    monkeypatch.setattr(pacing, "_seen", {})
    paces = [pacing.pace(viewer) for viewer in range(40)]
    assert paces[:4] == [pacing.POLL_SECONDS] * 4
    assert max(viewers / seconds for viewers, seconds in enumerate(paces, 1)) == 20
    assert pacing.pace(0) == paces[-1]
    monkeypatch.setattr(pacing, "_GONE_SECONDS", 0)
    assert pacing.pace(0) == pacing.POLL_SECONDS
