/* Plays any legal move. Each position comes with the list of them, so it needs no rules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char choice[256];

/* Pick from "legal":["a1","a2",...], giving each move the same chance. */
static void choose(char *position) {
    char *list = strstr(position, "\"legal\":[") + strlen("\"legal\":[");
    *strchr(list, ']') = '\0';
    int seen = 0;
    for (char *move = strtok(list, "\""); move; move = strtok(NULL, "\""))
        if (*move != ',' && rand() % ++seen == 0) snprintf(choice, sizeof choice, "%s", move);
}

int main(void) {
    char *line = NULL, command[32];
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        int length;
        if (sscanf(line, "%31s%n", command, &length) != 1) continue;
        const char *reply = "";
        if (!strcmp(command, "list_commands"))
            reply = "list_commands\nset_random_seed\nposition\ngenmove";
        else if (!strcmp(command, "set_random_seed"))
            srand(atoi(line + length));
        else if (!strcmp(command, "position"))
            choose(line);
        else if (!strcmp(command, "genmove"))
            reply = choice;
        else {
            printf("? unknown command\n\n");
            fflush(stdout);
            continue;
        }
        printf("= %s\n\n", reply);
        fflush(stdout);
    }
}
