import time

from tests.gui.support import Stand


def test_a_posted_call_lands_before_the_frame_that_follows_from_it(qapp):
    stand, order = Stand("curve", "blobs"), []
    session = stand.session
    session.ask(lambda run: "posted", order.append)
    session.when_caught_up(lambda: order.append("caught up"))
    # The frame's timer can fire after the worker is done, yet ahead of the event queue.
    while session._link.worker.status.commands_done < session._link.worker.commands_sent:
        time.sleep(0.001)
    session._frames.show_frame()
    stand.close()
    assert order == ["posted", "caught up"]
