"""The limits that are part of the protocol itself, and so cannot be set."""

REQUEST_BYTES = 1 << 20
REQUEST_NESTING = 8
REQUEST_ITEMS = 65_536
# The request `load` may be larger, so that the longest game's record can be given back.
RECORD_BYTES = 32 << 20
RECORD_ITEMS = 1 << 20
COMMAND_BYTES = 160  # Its command lies this near the start, even after an id and `at NAME`.
BOT_REPLY_BYTES = 64 << 10
NUMBER_CHARACTERS = 32
MOVES_IN_A_GAME = 100_000
