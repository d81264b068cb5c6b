// Stands in for NVIDIA's driver, with a T4 and an H100. STANDIN_ERROR is what starting it returns.
#include <stdio.h>
#include <stdlib.h>

static const struct {
  const char *name;
  int major, minor;
  size_t gibibytes;
} cards[] = {{"Tesla T4", 7, 5, 15}, {"NVIDIA H100", 9, 0, 80}};

enum { first_handle = 40 }; // so that an ordinal is not taken for a handle

int cuInit(unsigned flags) { return atoi(getenv("STANDIN_ERROR")); }

int cuDriverGetVersion(int *version) {
  *version = 12040;
  return 0;
}

int cuGetErrorString(int error, const char **text) {
  *text = error == 803 ? "an unsupported pair of drivers" : NULL;
  return *text == NULL;
}

int cuDeviceGetCount(int *count) {
  *count = 2;
  return 0;
}

int cuDeviceGet(int *card, int ordinal) {
  *card = first_handle + ordinal;
  return 0;
}

int cuDeviceGetAttribute(int *value, int which, int card) {
  *value = which == 75 ? cards[card - first_handle].major : cards[card - first_handle].minor;
  return which != 75 && which != 76;
}

int cuDeviceGetName(char *name, int size, int card) {
  snprintf(name, size, "%s", cards[card - first_handle].name);
  return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int card) {
  *bytes = cards[card - first_handle].gibibytes << 30;
  return 0;
}
