// For `edit_bench`: 50 lines of everyday C.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct entry {
  char word[32];
  unsigned count;
};

static unsigned hash(const char* text) {
  unsigned value = 5381;
  while (*text)
    value = value * 33 + (unsigned char)*text++;
  return value;
}

static struct entry* find(struct entry* table, unsigned size, const char* word) {
  unsigned slot = hash(word) % size;
  while (table[slot].count && strcmp(table[slot].word, word) != 0)
    slot = (slot + 1) % size;
  return &table[slot];
}

void count_words(struct entry* table, unsigned size, const char* text) {
  char word[32];
  unsigned length = 0;
  do {
    if (isalpha((unsigned char)*text) && length < sizeof word - 1) {
      word[length++] = (char)tolower((unsigned char)*text);
    } else if (length != 0) {
      word[length] = '\0';
      struct entry* entry = find(table, size, word);
      memcpy(entry->word, word, length + 1);
      entry->count++;
      length = 0;
    }
  } while (*text++);
}

unsigned report(const struct entry* table, unsigned size, unsigned least) {
  unsigned total = 0;
  for (unsigned slot = 0; slot < size; slot++)
    total += table[slot].count;
  for (unsigned slot = 0; slot < size; slot++)
    if (table[slot].count >= least)
      printf("%s: %u\n", table[slot].word, table[slot].count);
  printf("%u words\n", total);
  return total;
}
