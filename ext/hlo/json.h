// Picks values out of a backend config, without building anything. Text that is not JSON just has
// no members.
#pragma once

#include "base/text.h"

// The value of an object's member, or NO_TEXT. The key is in snake_case and also finds camelCase.
Text json_member(Text object, const char *key);

// For json_next_item: the items of an array, or the keys and values of an object in turn. NO_TEXT
// for anything else.
Text json_items(Text array);
Text json_members(Text object);

bool json_key_is(Text quoted, const char *key);

// Takes the next value off `rest`. False once there is none.
bool json_next_item(Text *rest, Text *item);

// Protobuf's JSON quotes 64-bit numbers. 0, its default, for anything but a number.
int64_t json_int(Text value);
