// The second copy of a block, which runs in the original layout where the copies cannot stand in.
#pragma once

#include "clients/translator/syntax/constructs.hpp"
#include "clients/translator/syntax/edits.hpp"

namespace crosstune::translator {

/// Whether a second copy of the block's text would mean the same.
bool can_be_repeated(const File& file, const Block& block);

/// Makes the block's labels local to the braces that it is put in.
std::string declare_labels(const Block& block);

/// The block with the edits of the directives around it, and with no directive of its own. `depth`
/// counts those and this one.
std::string original_text(const File& file, const std::vector<Construct>& constructs,
                          const Block& block, std::size_t depth, Edits edits);

} // namespace crosstune::translator
