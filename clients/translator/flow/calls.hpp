// The code that a block runs: its own, and that of the functions which it calls.
#pragma once

#include "clients/translator/syntax/block.hpp"

#include <map>

namespace crosstune::translator {

/// One way in which some code comes to run.
struct Frame {
    /// The block's statement, or a function's definition.
    const Node* code = nullptr;
    /// Null where the arguments are not known, as for a function that is handed to `qsort`.
    const Node* call = nullptr;
    /// Null for the block.
    const Frame* caller = nullptr;
};

/// A node, as it runs in a frame.
struct Site {
    const Node* node = nullptr;
    const Frame* frame = nullptr;

    [[nodiscard]] Site at(const Node* other) const { return {other, frame}; }
    auto operator<=>(const Site&) const = default;
};

/// Without the callee, and with an operator's object.
std::vector<const Node*> arguments_of(const Node& call);
/// The object or pointer that a method is called on; null for an implicit `this`.
const Node* object_of(const Node& call);
/// The method's name, if this calls one of a standard container whose elements lie side by side.
std::string container_method(const Node& call);
/// Whether that method leaves the elements where they are.
bool keeps_elements(const std::string& method);

class Calls {
public:
    Calls(const File& file, const Block& block);

    /// Of the block, and of every function that it may run.
    [[nodiscard]] const std::vector<const Node*>& nodes() const { return nodes_; }
    /// Whether it is made while the block runs: a local of the block, or of one of those functions.
    [[nodiscard]] bool creates(const Entity& variable) const { return locals_.contains(variable); }
    /// Whether the block may run code that this file does not show, or wait for such code.
    [[nodiscard]] bool runs_unseen_code() const { return runs_unseen_code_; }

    /// The definitions that may run at this node with no call that shows their arguments.
    [[nodiscard]] std::vector<const Node*> run_indirectly(const Node& node) const;
    /// The definition that a call runs, unless it is the system's or another file's.
    [[nodiscard]] const Node* callee_of(const Node& call) const;
    /// A call to another file or through a pointer, or one that waits for a thread or a transfer.
    [[nodiscard]] bool is_unseen(const Node& node) const;

    [[nodiscard]] const Frame* block_frame() const { return &block_frame_; }
    /// Null unless `callee_of` has a definition.
    const Frame* enter(Site call);
    const Frame* enter_with_any_arguments(const Node& definition);

    /// What the call of this frame passes for one of its parameters.
    [[nodiscard]] static std::optional<Site> argument_for(const Entity& parameter,
                                                          const Frame& frame);
    /// What a call returns, if its function has one `return`.
    std::optional<Site> result_of(Site call);

private:
    void add(const Node& code);

    const File& file_;
    Frame block_frame_;
    std::map<Site, Frame> frames_;
    std::vector<const Node*> added_;
    std::vector<const Node*> nodes_;
    Entities locals_;
    bool runs_unseen_code_ = false;
};

} // namespace crosstune::translator
