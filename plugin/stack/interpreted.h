/* Puts Python's frames among the native ones, in place of the interpreter's. */
#ifndef ODDRANK_STACK_INTERPRETED_H
#define ODDRANK_STACK_INTERPRETED_H

#include "plugin/stack/rules.h"
#include "plugin/stack/walk.h"

/* What the code that `rule` is for has to do with the interpreter. */
enum interpreter_part interpreted_part(const struct module *module, const struct frame_rule *rule);

/* After the native frames have been walked. False if Python's cannot be read. */
bool interpreted_read(struct walk *walk);

/* As walk_to_path, once they have been. */
record_ref interpreted_path(const struct walk *walk, enum region_priority priority);

#endif
