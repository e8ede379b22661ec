/* An Edaraz bot that keeps its own board, and takes the most stones that it can.
 *
 *     cc -O2 -o bot bot.c && touchline check ./bot
 *
 * It does not list `game`, so the referee gives it only Edaraz, with `lifeline=placed`.
 * Under that reading a placement cannot be a suicide, but it could repeat a board.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIZE = 13, SPAN = 2 * MAX_SIZE - 1, MAX_TURNS = 100000 };
enum { EMPTY, BLACK, WHITE };

typedef struct {
    unsigned char at[SPAN][SPAN]; /* by letter, then by number */
} Board;

static const int DX[6] = {1, -1, 0, 0, 1, -1};
static const int DY[6] = {0, 0, 1, -1, 1, -1};

static int size = 9, komi;
static Board board;
static int captives[3]; /* by captor */
static int turns[3];
static unsigned long long left_behind[3][MAX_TURNS]; /* a hash of the board after each turn */

static int enemy(int colour) { return BLACK + WHITE - colour; }

static bool on_board(int x, int y) {
    return x >= 0 && y >= 0 && x <= 2 * size - 2 && y <= 2 * size - 2 && abs(x - y) < size;
}

static bool on_edge(int x, int y) {
    for (int d = 0; d < 6; d++)
        if (!on_board(x + DX[d], y + DY[d])) return true;
    return false;
}

/* Whether the stone at x, y sees an empty edge cell, or a friend that is known to be alive. */
static bool sees_life(const Board *b, const Board *alive, int x, int y) {
    for (int d = 0; d < 6; d++)
        for (int i = x + DX[d], j = y + DY[d]; on_board(i, j); i += DX[d], j += DY[d]) {
            if (b->at[i][j] == EMPTY ? on_edge(i, j) : alive->at[i][j]) return true;
            if (b->at[i][j] != EMPTY) break;
        }
    return false;
}

/* The stones of one colour that have a lifeline. Life spreads from the edge, never in a circle. */
static Board living(const Board *b, int colour) {
    Board alive = {0};
    for (bool spreading = true; spreading;) {
        spreading = false;
        for (int x = 0; x < SPAN; x++)
            for (int y = 0; y < SPAN; y++)
                if (b->at[x][y] == colour && !alive.at[x][y] && sees_life(b, &alive, x, y))
                    alive.at[x][y] = spreading = true;
    }
    return alive;
}

/* Place a stone and lift the dead. Returns their number, or -1 if the stone cannot go there. */
static int place(Board *b, int colour, int x, int y) {
    if (!on_board(x, y) || b->at[x][y] != EMPTY) return -1;
    b->at[x][y] = (unsigned char)colour;
    Board alive = living(b, colour);
    if (!alive.at[x][y]) return -1;
    alive = living(b, enemy(colour));
    int taken = 0;
    for (int i = 0; i < SPAN; i++)
        for (int j = 0; j < SPAN; j++)
            if (b->at[i][j] == enemy(colour) && !alive.at[i][j]) {
                b->at[i][j] = EMPTY;
                taken++;
            }
    return taken;
}

static unsigned long long hash(const Board *b) {
    unsigned long long sum = 0;
    for (int x = 0; x < SPAN; x++)
        for (int y = 0; y < SPAN; y++) sum = sum * 1000003 + b->at[x][y];
    return sum;
}

static bool repeats(const Board *b, int colour) {
    unsigned long long now = hash(b);
    for (int turn = 0; turn < turns[colour]; turn++)
        if (left_behind[colour][turn] == now) return true;
    return false;
}

static void clear_board(void) {
    board = (Board){0};
    turns[BLACK] = turns[WHITE] = captives[BLACK] = 0;
    captives[WHITE] = komi;
}

/* Make a move of either side: `release`, or a cell. The letter i is not skipped. */
static bool play(int colour, const char *move) {
    if (strcmp(move, "release") == 0) {
        if (captives[colour] == 0) return false;
        captives[colour]--;
    } else {
        Board next = board;
        int taken = place(&next, colour, move[0] - 'a', atoi(move + 1) - 1);
        if (taken < 0) return false;
        board = next;
        captives[colour] += taken;
    }
    if (turns[colour] < MAX_TURNS) left_behind[colour][turns[colour]++] = hash(&board);
    return true;
}

static const char *genmove(int colour) {
    static char cell[16];
    const char *move = captives[colour] ? "release" : "resign";
    int best = -1;
    for (int x = 0; x < SPAN; x++)
        for (int y = 0; y < SPAN; y++) {
            Board next = board;
            int taken = place(&next, colour, x, y);
            if (taken < 0) continue;
            /* Captures first, then off the edge, which is what its stones live on. */
            int value = 2000 * taken + 1000 * !on_edge(x, y) + rand() % 1000;
            if (value > best && !repeats(&next, colour)) {
                best = value;
                snprintf(cell, sizeof cell, "%c%d", 'a' + x, y + 1);
                move = cell;
            }
        }
    if (strcmp(move, "resign") != 0) play(colour, move); /* The referee does not send it back. */
    return move;
}

static void reply(char mark, const char *text) {
    printf("%c %s\n\n", mark, text); /* An empty line ends a reply... */
    fflush(stdout);                  /* ...and a pipe holds it back until it is flushed. */
}

int main(void) {
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        char command[32], first[32] = "", second[32] = "";
        if (sscanf(line, "%31s %31s %31s", command, first, second) < 1) continue;
        int colour = first[0] == 'b' ? BLACK : WHITE, number = atoi(first);

        if (strcmp(command, "list_commands") == 0) {
            reply('=', "list_commands\nname\nboardsize\nclear_board\nkomi\nset_random_seed\n"
                       "play\ngenmove\nquit");
        } else if (strcmp(command, "name") == 0) {
            reply('=', "example-c");
        } else if (strcmp(command, "boardsize") == 0) {
            bool fits = number >= 2 && number <= MAX_SIZE;
            if (fits) {
                size = number;
                clear_board();
            }
            reply(fits ? '=' : '?', fits ? "" : "unacceptable size");
        } else if (strcmp(command, "clear_board") == 0) {
            clear_board();
            reply('=', "");
        } else if (strcmp(command, "komi") == 0) {
            captives[WHITE] = komi = number;
            reply('=', "");
        } else if (strcmp(command, "set_random_seed") == 0) {
            srand((unsigned)number);
            reply('=', "");
        } else if (strcmp(command, "play") == 0) {
            bool legal = play(colour, second);
            reply(legal ? '=' : '?', legal ? "" : "illegal move");
        } else if (strcmp(command, "genmove") == 0) {
            reply('=', genmove(colour));
        } else if (strcmp(command, "quit") == 0) {
            reply('=', "");
            break;
        } else {
            reply('?', "unknown command");
        }
    }
    return 0;
}
