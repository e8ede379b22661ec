"""The referee as a server: the commands of `touchline serve`, over stdin and TCP."""
