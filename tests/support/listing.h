/* Reads the mnemonics out of assembly text, each followed by a space. */
#pragma once

const char *mnemonics_in_function(const char *listing, const char *function);
/* Of its first loop, which must be one block. */
const char *mnemonics_in_loop(const char *listing, const char *function);
