/* A bot that costs next to nothing: it replays one game, whichever side it has.
 *
 *   replayer MOVES               reply at once
 *   replayer MOVES position      the same, as a `position` bot
 *   replayer MOVES info          the same, with a `move_info` for each move
 *   replayer MOVES spin          use 2 ms of CPU a move
 *   replayer MOVES sleep FILE    sleep 50 to 150 ms, and log "SEED MOVE MILLISECONDS" to FILE
 */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static char moves[4096][64];

static double milliseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "r"), *log = argc > 3 ? fopen(argv[3], "a") : NULL;
    for (int count = 0; count < 4096 && fscanf(file, "%63s", moves[count]) == 1; count++) {}

    const char *mode = argc > 2 ? argv[2] : "";
    int spins = !strcmp(mode, "spin");
    const char *hears = !strcmp(mode, "position") ? "position"
                        : !strcmp(mode, "info")   ? "play move_info"
                                                  : "play";
    int has_info = strstr(hears, "move_info") != NULL;

    static char line[1 << 20];
    int next = 0, seed = 0;
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "play", 4)) {
            next++;
            fputs("=\n\n", stdout);
            continue; /* A genmove follows, and flushes. */
        }
        if (!strncmp(line, "position", 8)) {
            next = atoi(strstr(line, "\"turn\":") + 7);
            fputs("=\n\n", stdout);
            continue;
        }
        if (!strncmp(line, "genmove", 7)) {
            double began = log ? milliseconds(CLOCK_MONOTONIC) : 0;
            if (log) {
                nanosleep(&(struct timespec){0, 50000000 + rand() % 100000 * 1000}, NULL);
            } else if (spins) {
                double until = milliseconds(CLOCK_PROCESS_CPUTIME_ID) + 2;
                while (milliseconds(CLOCK_PROCESS_CPUTIME_ID) < until) {}
            }
            printf("= %s\n\n", moves[next++]);
            if (log) {
                double took = milliseconds(CLOCK_MONOTONIC) - began;
                fflush(stdout);
                fprintf(log, "%d %d %.3f\n", seed, next - 1, took);
                fflush(log);
            }
            if (has_info) continue;
        } else if (!strncmp(line, "move_info", 9)) {
            printf("= {\"win\":0.%d,\"lead\":1.5,\"depth\":7,\"nodes\":12345,", 400 + next % 200);
            printf("\"pv\":[\"%s\",\"%s\",\"%s\"]}\n\n", moves[next - 1], moves[0], moves[1]);
        } else if (!strncmp(line, "list_commands", 13)) {
            printf("= list_commands game set_random_seed genmove %s\n\n", hears);
        } else {
            if (sscanf(line, "set_random_seed %d", &seed) == 1) srand(seed);
            next = 0;
            fputs("=\n\n", stdout);
        }
        fflush(stdout);
    }
}
