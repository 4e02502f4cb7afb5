/* Clocks, errors and the printing of ratios. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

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

double now(void) {
  struct timespec time;
  clock_gettime(settings.cpu ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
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
  print_verdict(ratio, "≤", target, ratio <= target);
}

void print_at_least(double ratio, double target) {
  print_verdict(ratio, "≥", target, ratio >= target);
}

int misses(void) {
  return missed;
}
