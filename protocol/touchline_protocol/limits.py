"""The limits that are part of the protocol itself, and so cannot be set."""

REQUEST_BYTES = 1 << 20
REQUEST_NESTING = 8
REQUEST_ITEMS = 65_536
BOT_REPLY_BYTES = 64 << 10
NUMBER_CHARACTERS = 32
MOVES_IN_A_GAME = 100_000
