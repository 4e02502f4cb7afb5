/* Clocks, errors and the printing of ratios. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_DUMP_STATS (void)0
#define CALLGRIND_ZERO_STATS (void)0
#endif

static int missed;

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "bench-pools: %s\n", sqlite3_vmprintf(format, arguments));
  va_end(arguments);
  exit(1);
}

bool is_chosen(const char *choice, const char *name) {
  return !choice || strcmp(choice, name) == 0;
}

/* Has callgrind write what it has counted since the last call, and adds that up. */
static double instructions_so_far(void) {
  static double total;
  static int dumps;
  char path[4096], line[256];
  CALLGRIND_DUMP_STATS;
  snprintf(path, sizeof path, "%s/bench.callgrind.%d", settings.scratch, ++dumps);
  FILE *dump = fopen(path, "r");
  if (!dump) die("there is no %s; count instructions with `make bench-counts`", path);
  while (fgets(line, sizeof line, dump) && strncmp(line, "summary:", strlen("summary:")) != 0)
    continue;
  total += strtod(line + strlen("summary:"), NULL);
  fclose(dump);
  remove(path);
  CALLGRIND_ZERO_STATS;
  return total;
}

const char *clock_unit(void) {
  return settings.clock == INSTRUCTIONS ? "instructions" : "ns";
}

double now(void) {
  if (settings.clock == INSTRUCTIONS) return instructions_so_far();
  struct timespec time;
  clock_gettime(settings.clock == PROCESSOR_TIME ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC,
                &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

void keep_least(double *least, double value) {
  if (*least == 0 || value < *least) *least = value;
}

static void print_verdict(double figure, const char *relation, double target, bool met) {
  printf(" %.2f (%s %g%s) |", figure, relation, target, met ? "" : ", **missed**");
  missed += !met;
}

void print_at_most(double ratio, double target) {
  if (target > 0) {
    print_verdict(ratio, "≤", target, ratio <= target);
  } else {
    printf(" %.2f |", ratio);
  }
}

void print_at_least(double ratio, double target) {
  print_verdict(ratio, "≥", target, ratio >= target);
}

int misses(void) {
  return missed;
}
