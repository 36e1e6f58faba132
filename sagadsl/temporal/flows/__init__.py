"""Flows, and whatever else is submitted: the library's own engine, with a workflow's history as its store.

Nothing here knows a rule of sagas. There are four parts:

- Each change to the store is a *command*, which is sent to the workflow as a signal. The server puts signals
  in order, gives them their time and keeps them, with no need of a worker.
- Whoever wants to know the transaction reads the history (`follower`) and performs its commands on a
  *replica*: the SQLite store's own tables and statements, in memory (`replica`). All readers get the same
  state and the same answers. So a writer learns by reading on whether the fence let its row through, and a
  sender whether its message came in time.
- A *turn* is an activity in which a worker runs recovery on that store, until the transaction waits or ends
  (`turns`). Replay, attempts and alerts happen there, just as they do on SQLite.
- The workflow only starts a turn whenever a timer or a signal calls for one (`workflow`). It reads no
  command, so neither the user's code nor the library's rules can break Temporal's replay.

When a history grows long, the workflow continues as new from the replica's tables, compressed: its *record*.
"""
