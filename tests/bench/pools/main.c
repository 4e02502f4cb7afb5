#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

Settings settings = {.sizes = {100000, 1000000}, .size_count = 2};

static const struct {
  const char *name;
  void (*run)(void);
} measures[] = {{"copy", measure_copy},
                {"small", measure_small_copy},
                {"memory", measure_memory},
                {"calls", measure_calls},
                {"writes", measure_writes},
                {"lists", measure_lists},
                {"bystanders", measure_bystanders},
                {"history", measure_history},
                {"file", measure_file_size},
                {"import", measure_import},
                {"diff", measure_diff},
                {"instances", measure_instances}};

static const char *const clock_names[] = {"wall-clock time", "processor time",
                                          "instruction counts"};

static const char usage[] =
    "usage: bench-pools EXTENSION SOURCES SCRATCH [OPTION VALUE]...\n"
    "  --measure  "
    "copy|small|memory|calls|writes|lists|bystanders|history|file|import|diff|instances\n"
    "  --shape    tree|chain|lists|graph|churned|scene\n"
    "  --storage  memory|wal\n"
    "  --peer     deep_copy|sql|floor|python|node\n"
    "  --clock    wall|cpu|instructions\n"
    "  --size     objects, from 1000 to 10000000\n"
    "  --runs     how many to take the best of, from 1 to 1000";

/* VALUE, if the usage lists it on OPTION's line. */
static const char *read_choice(const char *option, const char *value) {
  const char *choice = strstr(usage, option) + strlen(option);
  while (*choice != '\n') {
    choice += strspn(choice, " |");
    size_t size = strcspn(choice, "|\n");
    if (size == strlen(value) && strncmp(choice, value, size) == 0) return value;
    choice += size;
  }
  die("%s does not take %s\n%s", option, value, usage);
}

static int read_number(const char *option, const char *value, long least, long most) {
  char *end;
  long number = strtol(value, &end, 10);
  if (*end || number < least || number > most) die("%s does not take %s\n%s", option, value, usage);
  return (int)number;
}

static void read_option(const char *option, const char *value) {
  if (strcmp(option, "--measure") == 0) {
    settings.measure = read_choice(option, value);
  } else if (strcmp(option, "--shape") == 0) {
    settings.shape = read_choice(option, value);
  } else if (strcmp(option, "--storage") == 0) {
    settings.storage = read_choice(option, value);
  } else if (strcmp(option, "--peer") == 0) {
    settings.peer = read_choice(option, value);
  } else if (strcmp(option, "--clock") == 0) {
    bool is_wall = strcmp(read_choice(option, value), "wall") == 0;
    settings.clock = is_wall                     ? WALL_TIME
                     : strcmp(value, "cpu") == 0 ? PROCESSOR_TIME
                                                 : INSTRUCTIONS;
  } else if (strcmp(option, "--size") == 0) {
    settings.sizes[0] = read_number(option, value, 1000, 10000000);
    settings.size_count = 1;
  } else if (strcmp(option, "--runs") == 0) {
    settings.runs = read_number(option, value, 1, 1000);
  } else {
    die("no such option: %s\n%s", option, usage);
  }
}

int main(int argc, char **argv) {
  if (argc < 4 || argc % 2 != 0) die("%s", usage);
  settings.extension = argv[1];
  settings.sources = argv[2];
  settings.scratch = argv[3];
  for (int i = 4; i < argc; i += 2)
    read_option(argv[i], argv[i + 1]);
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("Pools on SQLite %s, by %s.\n", sqlite3_libversion(), clock_names[settings.clock]);
  for (int i = 0; i < COUNT_OF(measures); i++) {
    if (is_chosen(settings.measure, measures[i].name)) measures[i].run();
  }
  printf("\nTargets missed: %d\n", misses());
  return 0;
}
