// Turns the options of a view into a SELECT.
#pragma once

#include "database.h"
#include "relation.h"

// Adds the columns of --columns, or "*".
bool add_selected_columns(Buffer *sql, const Relation *relation, const Arguments *arguments,
                          Error *err);

// Adds " WHERE ...", to which " AND ..." may be added, for --where and each --COLUMN VALUE.
// `options` are the command's own, for suggestions.
bool add_conditions(Buffer *sql, const Relation *relation, const Arguments *arguments,
                    const Option *options, Error *err);

// For an empty result: fails if a --run, --host or --module is none of the relation's, and says
// which other option's value no row has.
bool check_column_options(Database *database, const Relation *relation, const Arguments *arguments,
                          bool *is_explained, Error *err);
