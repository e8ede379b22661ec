"""One game between two bots: their processes and sockets, clocks, forfeits and the record."""
