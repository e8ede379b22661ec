"""Where games are played: in this process, in workers, or on a cluster.

`placement.open_executor` is the way in. It chooses among the others.
"""
