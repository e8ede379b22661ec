"""Tries each move, and plays one that leaves it furthest ahead. The kit knows the rules."""

from touchline_bots import Bot


def choose(game):
    me = game.to_move

    def lead_after(move):
        game.play(move)
        lead = game.lead(me)
        game.undo()
        return lead, bot.random.random()

    return max(game.legal_moves(), key=lead_after)


bot = Bot("lookahead")
bot.move(choose)
bot.run()
