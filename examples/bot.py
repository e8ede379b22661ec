from touchline_bots import Bot


def choose(game):
    return bot.random.choice(game.legal_moves())


bot = Bot("example")
bot.move(choose)
bot.run()
