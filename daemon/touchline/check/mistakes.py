"""The mistakes that a check can name, each with its remedy."""

from typing import NamedTuple

from touchline_protocol.messages import Call


class Mistake(NamedTuple):
    name: str
    remedy: str
    pervasive: bool = False
    """Whether it would spoil every later check too."""


class Caught(Exception):
    """A bot made a mistake; `evidence` says how that showed, and `call` at which request."""

    def __init__(self, mistake: Mistake, evidence: str, call: Call = ("",)) -> None:
        super().__init__(evidence)
        self.mistake = mistake
        self.evidence = evidence
        self.call = call


UNFLUSHED = Mistake(
    "unflushed stdout",
    "Flush stdout after every reply, since output to a pipe is buffered: print(..., flush=True) "
    "in Python, fflush(stdout) in C. Also read a line at a time, not a block of fixed size.",
    pervasive=True,
)
READS_TO_THE_END = Mistake(
    "waiting for the end of input",
    "Read one line, reply and flush, then read the next. stdin stays open for the whole match.",
    pervasive=True,
)
NO_EMPTY_LINE = Mistake(
    "no empty line after a reply",
    r'End every reply with two newlines: "= e5\n\n", or "=\n\n" if there is nothing to say.',
    pervasive=True,
)
LOGGING = Mistake(
    "logging to stdout",
    "Write logs to stderr, and only replies to stdout. A match skips whole lines between text "
    "replies, but a log that starts with = or ?, or runs into a reply, forfeits the game.",
    pervasive=True,
)
NO_MARK = Mistake(
    "a reply without its =",
    r'Start every reply with = (or with ? to refuse): "= e5\n\n". Any other line on stdout is '
    "taken for logging, which belongs on stderr.",
    pervasive=True,
)
NO_REPLY = Mistake(
    "a request without a reply",
    r'Reply to every request, in order. If there is nothing to say, write "=\n\n".',
    pervasive=True,
)
EXTRA_REPLY = Mistake(
    "a reply too many",
    "Write exactly one reply to each request, with no empty line inside it.",
    pervasive=True,
)
SILENCE = Mistake(
    "no reply",
    "Read each request from stdin, reply on stdout, and flush. Name the bot with msgpack: only if "
    "it speaks that. If it is just slow, allow for that with --startup SECONDS.",
    pervasive=True,
)
GARBLED = Mistake(
    "unreadable output",
    "Keep a reply under 64 KiB. In msgpack it is [1, id, error, result], with the request's id.",
    pervasive=True,
)
CRASH = Mistake(
    "a crash",
    "Keep running until quit or the end of input. Send the bot the requests above to see it again.",
)
ERROR = Mistake(
    "an error inside the bot",
    "Mend the error that its reply names. If it was not written for this game, have it refuse the "
    'game: with the kit, name those that it plays in Bot("name", games=[...]).',
)
TOO_FEW_COMMANDS = Mistake(
    "too few commands",
    "Answer list_commands with the names of the commands: genmove, and play or position, at least.",
)
REFUSAL = Mistake(
    "a refused request",
    "Answer = to every command that the bot lists, or take the command out of list_commands.",
)
NO_GAME = Mistake(
    "no game to play",
    "Accept the set-up of at least one game. A bot that keeps its own board must list game to "
    "hear of any game but the default, and boardsize or game to hear of another size.",
)
NOTATION = Mistake(
    "a move outside the notation",
    "Answer genmove with one move in the game's notation and nothing else; to give up, resign. "
    "If the bot does not play this game, list the command game, and refuse it with ?.",
)
ILLEGAL = Mistake(
    "an illegal move",
    "Any move under legal in the position is safe. A bot may propose only if it lists all_phases.",
)
DRIFT = Mistake(
    "a board that drifts from the referee's",
    "Apply every play, and also the bot's own move in genmove, which is not sent back. Lift "
    "captured pieces, and start afresh on game, boardsize and clear_board. Or list position, and "
    "be sent the board and its legal moves each turn.",
)
OTHER_RULES = Mistake(
    "legal moves that differ from the referee's",
    "Send the bot these moves with play, then legal_moves, and mend the rule that decides the "
    "moves named. The list is for the player to move, and need not have resign.",
)
OPTIONS = Mistake(
    "options that cannot be used",
    'Answer options with a JSON list like [{"name":"depth","type":"int","default":3,"min":1}], '
    "where a type is int, float, bool or string, and list set_option.",
)
MOVE_INFO = Mistake(
    "a reply to move_info that a match would drop",
    'Answer with nothing, or a JSON object of up to 4 KiB like {"win":0.6,"pv":["e5"]}. win is '
    "from 0 to 1, lead is a number, depth and nodes are counts, and comment is text.",
)
BUILD = Mistake(
    "a folder that cannot be built",
    'Its bot.toml needs a command, like command = "./bot", and may have a build, which sh runs in '
    "a copy of the folder. In a sandbox there is no network.",
)
LETTER_I = Mistake(
    "skipping the letter i",
    "Go skips the letter i, but here it is a column like any other: a is 0, i is 8 and j is 9.",
    pervasive=True,
)
LATE = Mistake(
    "a loss on time",
    "Reply within what time_left or clock says is left, and keep a little back for the way there.",
)
LINGERING = Mistake(
    "staying after quit",
    r'On quit, write "=\n\n" and exit. A match kills a bot that is still there a second later.',
)
