// Gives the event types and stat names of a plane's pieces one numbering, and rewrites to it.
#pragma once

#include "base/map.h"
#include "xspace/writer.h"

// The merged event types or stat names. Entries with one key are the same thing.
typedef struct Dictionary {
  ARRAY(struct DictionaryEntry {
    uint64_t id;
    uint32_t key;
  })
  entries;
  IntMap entry_of_id;
  Interner keys;
  IntMap entry_of_key;  // The first one.
  uint64_t spare_id;
} Dictionary;

typedef struct Numbering {
  Dictionary types;
  Dictionary stats;
  Buffer stat, message, entry, key;  // Scratch.
} Numbering;

// From the ids of one piece to the entries of the dictionaries.
typedef struct PieceIds {
  IntMap types;
  IntMap stats;
} PieceIds;

// Fills `ids` from a piece's metadata, and writes the entries that are new.
bool numbering_add_piece(Numbering *numbering, Extent piece, PieceIds *ids, Writer *writer,
                         Error *err);

// Both put a field in `out`. Bytes that do not parse are kept, for the scanner to report.
void renumber_event(Numbering *numbering, const PieceIds *ids, Text event, int64_t shift_ps,
                    Buffer *out);
// Returns the new id of the stat's name.
uint64_t renumber_stat(Numbering *numbering, const PieceIds *ids, uint32_t tag, Text stat,
                       Buffer *out);

void numbering_free(Numbering *numbering);
void piece_ids_free(PieceIds *ids);
