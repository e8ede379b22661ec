"""League, opening and record files, as people save them and as they get them wrong."""

import pytest

from tests.support import ROOT, touchline
from touchline.errors import UserError
from touchline.league.config.files import read_records
from touchline.league.config.league_file import read_league_file
from touchline.league.config.openings import Openings
from touchline.players.clock import TimeControl

LEAGUE = """\
game = "edaraz"
rules = { size = 5, pie = "on" }
format = "round-robin"
time = "600/30x5"

[bots.alpha]
command = "greedy"
move_time = 2
[bots.beta]
remote = true
"""
RECORD = '{"game":"edaraz size=3","moves":["black c3"],"result":"B+R","reason":"resign"}\n'


def book(path, game="edaraz"):
    openings = Openings.parse(path.name, game, path.parent)
    return [openings.choose(round + 1, 0) for round in range(len(openings.lines))]


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "stray spaces": lambda text: ("\xa0 " + text.replace("\n", " \t\n  ")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("text", "read"),
    [
        (LEAGUE, read_league_file),
        ("# a book\nc3 a1\nb2  # short\n", book),
        (RECORD * 2, lambda path: list(read_records(path))),
    ],
    ids=["league", "openings", "records"],
)
def test_how_a_file_was_saved_does_not_matter(tmp_path, text, read, save):
    path = tmp_path / "file.txt"
    path.write_text(text)
    expected = read(path)
    path.write_bytes(save(text))
    assert read(path) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"[\n{RECORD},{RECORD}]",
        f"# games\n{RECORD}" + RECORD.replace("{", '{"format":1.0,'),
        2 * RECORD.replace("{", "{\n  ").replace(",", ",\n  "),
        2 * f"[{RECORD.strip()}]\n",
    ],
    ids=["an array", "a comment", "each over many lines", "two arrays"],
)
def test_records_may_come_as_other_tools_write_them(tmp_path, text):
    (tmp_path / "games").write_text(text)
    assert [record.moves for record in read_records(tmp_path / "games")] == [["black c3"]] * 2


def read(folder, text):
    (folder / "x.toml").write_text(text)
    return read_league_file(folder / "x.toml")


def test_values_are_read_in_any_case_and_with_stray_spaces(tmp_path):
    loud = LEAGUE
    for value in ("edaraz", "on", "round-robin", "600/30x5", "greedy"):
        loud = loud.replace(f'"{value}"', f'" {value.upper()} "')
    assert read(tmp_path, loud) == read(tmp_path, LEAGUE)


def test_a_sample_bot_is_known_in_a_list_too(tmp_path):
    assert read(tmp_path, LEAGUE.replace('"greedy"', '[" Greedy "]')) == read(tmp_path, LEAGUE)


def test_a_bots_own_clock_replaces_the_leagues(tmp_path):
    alpha, beta = read(tmp_path, LEAGUE).bots
    assert (alpha.time, beta.time) == (TimeControl(move=2), TimeControl(600, 0, 30, 5))


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("format", "fromat", "x.toml:3: fromat: there is no such key; did you mean format?"),
        ("round-robin", "swis", "x.toml:3: format: 'swis' is not known; did you mean swiss?"),
        ("edaraz", "edarax", "x.toml:1: game: there is no game 'edarax'; did you mean edaraz?"),
        ("size", "sise", "x.toml:2: rules.sise: edaraz has no option 'sise'; did you mean size?"),
        ("5,", "99,", "x.toml:2: rules.size: size must be a whole number from 2 to 13"),
        ("600/30x5", "ten", "x.toml:4: time: 'ten' is not a time control"),
        ("command", "comand", "x.toml:7: bots.alpha.comand: there is no such key; did you mean"),
        ("= 2", "= -2", "x.toml:8: bots.alpha.move_time: expected a number of seconds"),
        ("true", "false", "x.toml:9: bots.beta: a bot needs either a command"),
        ("beta", '"b c"', "x.toml:9: bots.b c: a bot's name is"),
        ("beta", "v1.2", 'x.toml:9: bots.v1: a name with a dot needs quotes: [bots."v1.2"]'),
        ('"edaraz"', "edaraz", "x.toml: not valid TOML: Invalid value (at line 1"),
        ("\n\n", '\nopenings = "random:2"\n', "x.toml:5: openings: openings go with neither"),
        ("\n\n", '\nanchor = "alfa"\n', "x.toml:5: anchor: there is no bot 'alfa'; did you mean"),
        ("\n\n", '\nadjudicate = "98,4"\n', "x.toml:5: adjudicate: expected a chance above 0.5"),
        ("\n\n", "\ntop = 4\n", 'x.toml:5: top: it goes with format = "knockout"'),
        ("\n\n", '\nsubmissions = "gone"\n', "x.toml:5: submissions: cannot read the folder"),
        ("\n\n", '\nsandbox_paths = ["gone"]\n', "x.toml:5: sandbox_paths: there is no file"),
        ("move_time = 2", "options = { a = [1] }", "x.toml:8: bots.alpha.options: a takes a"),
        ("\n\n", "\nrounds = true\n", "x.toml:5: rounds: expected a whole number"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, right, wrong, message):
    with pytest.raises(UserError) as error:
        read(tmp_path, LEAGUE.replace(right, wrong))
    assert message in str(error.value)


def test_paths_are_relative_to_the_league_file(tmp_path):
    (tmp_path / "my bot").touch(0o755)
    league = read(tmp_path, 'logs = "out"\n[bots.a]\ncommand = ["./my bot", "-x"]\ncwd = "sub"')
    assert league.bots[0].argv == (str(tmp_path / "my bot"), "-x")
    assert league.bots[0].cwd == str(tmp_path / "sub")
    assert (league.db, league.terms.logs) == (tmp_path / "x.db", str(tmp_path / "out"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c3\n\nc3 C3", "book:3: 'C3' cannot be played: occupied"),
        ("c3 resign", "book:1: 'resign' ends the game"),
        ("# nothing", "holds no opening"),
    ],
)
def test_a_bad_opening_is_reported_with_its_line(tmp_path, text, message):
    (tmp_path / "book").write_text(text)
    with pytest.raises(UserError, match=message):
        Openings.parse("book", "edaraz", tmp_path)


@pytest.mark.parametrize("game", ["edaraz", "belt"])
def test_the_openings_in_seeds_are_legal_and_distinct(game):
    lines = book(ROOT / f"seeds/{game.split()[0]}-openings.txt", game)
    assert len(set(lines)) == len(lines) >= 10


def test_random_openings_follow_the_seed_and_the_round():
    openings = Openings("belt", random_turns=3)
    assert openings.choose(1, 7) == openings.choose(1, 7)
    assert len({openings.choose(1, 7), openings.choose(2, 7), openings.choose(1, 8)}) == 3


def test_a_long_book_is_checked_as_it_is_used(tmp_path):
    (tmp_path / "book").write_text("c3\n" * 1000 + "c3 c3\n")
    openings = Openings.parse("book", "edaraz", tmp_path)
    assert openings.choose(1000, 0) == ("c3",)
    with pytest.raises(UserError, match="book:1001: 'c3' cannot be played"):
        openings.choose(1001, 0)


@pytest.mark.parametrize("quotes", ['"""', "'''"])
def test_a_string_arrives_as_it_was_written(tmp_path, quotes):
    script = 'if x:  \n\n\t  y\xa0# it\'s "z" \n'
    text = f'[bots.a] # \'\ncommand = ["sh", {quotes}\n{script}{quotes}]\xa0\n'
    assert read(tmp_path, text).bots[0].argv == ("sh", script)


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    (home / "entries").mkdir(parents=True)
    (home / "book").write_text("c3")
    keys = {"db": "x.db", "logs": "logs", "openings": "book", "submissions": "entries"}
    text = "".join(f'{key} = "~/{name}"\n' for key, name in keys.items())
    league = read(tmp_path, text + '[bots.a]\ncommand = "python ~/a.py"\ncwd = "~"')
    paths = league.db, league.terms.logs, league.openings.source, league.submissions
    assert list(map(str, paths)) == [str(home / name) for name in keys.values()]
    assert (league.bots[0].argv[1], league.bots[0].cwd) == (str(home / "a.py"), str(home))


def test_a_database_in_a_folder_named_tilde_is_still_found(tmp_path):
    (tmp_path / "~").mkdir()
    (tmp_path / "~/x.db").touch()
    assert read(tmp_path, 'db = "~/x.db"').db == tmp_path / "~/x.db"


def test_a_command_that_names_two_programs_is_warned_of(tmp_path):
    (tmp_path / "old").mkdir()
    for program in ("engine", "old/engine"):
        (tmp_path / program).touch(0o755)
    (tmp_path / "x.toml").write_text('[bots.old]\ncommand = "./engine"\ncwd = "old"')
    warning = touchline("league", "standings", tmp_path / "x.toml").stderr
    assert f"{tmp_path}/engine" in warning
    assert f"{tmp_path}/old/engine" in warning


def test_submissions_are_sandboxed_and_do_not_ponder_unless_the_file_says_so(tmp_path):
    for name in ("ann", "bob", "no good", ".git", "__MACOSX"):
        (tmp_path / "entries" / name).mkdir(parents=True)
    text = 'submissions = "entries"\n[bots.own]\ncommand = "greedy"\n[bots.bob]\nponder = true'
    league = read(tmp_path, text)
    terms = [(bot.name, bool(bot.sandbox), bot.ponder) for bot in league.bots]
    assert terms == [("own", False, True), ("bob", True, True), ("ann", True, False)]
    assert (league.on_broken, [name for name, _ in league.misnamed]) == ("skip", ["no good"])
