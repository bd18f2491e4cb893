#include "clients/translator/flow/calls.hpp"

#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"
#include "system/text.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

std::string class_of(const Entity& method) {
    return Entity(clang_getCursorSemanticParent(method.cursor())).name();
}

bool passes_object_first(const Node& call) {
    return call.entity().kind() == CXCursor_CXXMethod && !call.children.empty() &&
           (call.children[0]->kind() != CXCursor_MemberRefExpr ||
            call.children[0]->entity() != call.entity()) &&
           !clang_CXXMethod_isStatic(call.entity().cursor());
}

/// After these, another thread or a transfer may have used any memory that it was given earlier.
bool waits_for_others(const Entity& function) {
    const std::string name = function.name();
    for (const char* prefix : {"pthread_", "thrd_", "mtx_", "cnd_", "sem_", "MPI_", "aio_",
                               "shmem_", "cuda", "hip", "clFinish", "clWait"}) {
        if (name.starts_with(prefix) && !is_one_of(name, {"MPI_Wtime", "pthread_self"})) {
            return true;
        }
    }
    return is_one_of(class_of(function),
                     {"thread", "jthread", "mutex", "lock_guard", "unique_lock", "scoped_lock",
                      "condition_variable", "future", "__basic_future", "barrier", "latch"}) ||
           (name == "operator()" && class_of(function) == "function");
}

} // namespace

std::vector<const Node*> arguments_of(const Node& call) {
    std::vector<const Node*> arguments;
    for (int i = 0; i < clang_Cursor_getNumArguments(call.cursor); ++i) {
        const CXCursor argument = clang_Cursor_getArgument(call.cursor, i);
        const auto child = std::ranges::find_if(call.children, [&](const Node* each) {
            return clang_hashCursor(each->cursor) == clang_hashCursor(argument);
        });
        if (child != call.children.end()) {
            arguments.push_back(*child);
        }
    }
    return arguments;
}

const Node* object_of(const Node& call) {
    if (passes_object_first(call)) {
        const std::vector<const Node*> arguments = arguments_of(call);
        return arguments.empty() ? nullptr : arguments[0];
    }
    const bool named = !call.children.empty() &&
                       call.children[0]->kind() == CXCursor_MemberRefExpr &&
                       call.children[0]->entity() == call.entity();
    return named ? base_of(*call.children[0]) : nullptr;
}

std::string container_method(const Node& call) {
    const Node* object = call.kind() == CXCursor_CallExpr ? object_of(call) : nullptr;
    if (object == nullptr) {
        return "";
    }
    const CXType type = object->type();
    return is_container(type.kind == CXType_Pointer ? element_of(type) : type)
               ? call.entity().name()
               : "";
}

bool keeps_elements(const std::string& method) {
    return is_one_of(method, {"operator[]", "at", "front", "back", "data", "begin", "end", "cbegin",
                              "cend", "size", "empty"});
}

Calls::Calls(const File& file, const Block& block) : file_(file), block_frame_{block.statement} {
    add(*block.statement);
}

void Calls::add(const Node& code) {
    if (contains(added_, &code)) {
        return;
    }
    added_.push_back(&code);
    for (const Node* node : code.all()) {
        nodes_.push_back(node);
        if (node->is({CXCursor_VarDecl, CXCursor_ParmDecl}) && !node->entity().is_static()) {
            locals_.insert(node->entity());
        }
        runs_unseen_code_ |= is_unseen(*node);
        if (const Node* callee = callee_of(*node)) {
            add(*callee);
        }
        for (const Node* other : run_indirectly(*node)) {
            add(*other);
        }
    }
}

const Node* Calls::callee_of(const Node& call) const {
    if (call.kind() == CXCursor_CallExpr && clang_isPODType(call.type()) &&
        clang_CXXMethod_isDefaulted(call.entity().cursor())) {
        // Copying plain data is a use of the whole object.
        return nullptr;
    }
    return call.kind() == CXCursor_CallExpr && call.entity().is_function() &&
                   !call.entity().is_system()
               ? file_.syntax.definition(call.entity())
               : nullptr;
}

bool Calls::is_unseen(const Node& node) const {
    if (node.kind() != CXCursor_CallExpr) {
        return node.kind() == CXCursor_GCCAsmStmt;
    }
    const Entity callee = node.entity();
    if (!callee.is_function()) {
        // A copy that the compiler leaves out is a call of nothing.
        return callee.is_variable() || callee.kind() == CXCursor_FieldDecl ||
               node.type().kind != CXType_Record;
    }
    if (callee.is_system()) {
        return waits_for_others(callee);
    }
    return clang_CXXMethod_isVirtual(callee.cursor()) ||
           (callee_of(node) == nullptr && !clang_CXXMethod_isDefaulted(callee.cursor()));
}

std::vector<const Node*> Calls::run_indirectly(const Node& node) const {
    std::vector<const Node*> found;
    const auto take = [&](const Entity& function) {
        const Node* body = function.is_system() ? nullptr : file_.syntax.definition(function);
        found.insert(found.end(), body != nullptr ? 1 : 0, body);
    };
    const auto take_members = [&](CXType type, auto wanted) {
        const Entity record(clang_getTypeDeclaration(type));
        if (type.kind == CXType_Record && !record.is_system()) {
            for (const CXCursor member : children_of(clang_getCursorDefinition(record.cursor()))) {
                if (wanted(Entity(member))) {
                    take(Entity(member));
                }
            }
        }
    };
    const Entity entity = node.entity();
    if (node.kind() == CXCursor_DeclRefExpr && entity.is_function()) {
        const Node& around = *with_conversions(node).parent;
        if (around.kind() != CXCursor_CallExpr || around.entity() != entity) {
            take(entity);
        }
    }
    if (node.is({CXCursor_VarDecl, CXCursor_CallExpr})) {
        take_members(node.type(), [](const Entity& e) { return e.kind() == CXCursor_Destructor; });
    }
    if (node.kind() == CXCursor_CallExpr && entity.is_function() && entity.is_system()) {
        for (const Node* argument : arguments_of(node)) {
            take_members(argument->type(),
                         [](const Entity& e) { return e.name() == "operator()"; });
        }
    }
    return found;
}

const Frame* Calls::enter(Site call) {
    constexpr std::size_t most_frames = 2000;
    const Node* callee = callee_of(*call.node);
    if (callee == nullptr) {
        return nullptr;
    }
    bool recurs = false;
    for (const Frame* frame = call.frame; frame != nullptr; frame = frame->caller) {
        recurs |= frame->code == callee;
    }
    if (recurs || (frames_.size() > most_frames && !frames_.contains(call))) {
        return enter_with_any_arguments(*callee);
    }
    return &frames_.try_emplace(call, Frame{callee, call.node, call.frame}).first->second;
}

const Frame* Calls::enter_with_any_arguments(const Node& definition) {
    return &frames_.try_emplace({&definition, nullptr}, Frame{&definition, nullptr, &block_frame_})
                .first->second;
}

std::optional<Site> Calls::argument_for(const Entity& parameter, const Frame& frame) {
    if (frame.call == nullptr) {
        return std::nullopt;
    }
    const std::vector<const Node*> arguments = arguments_of(*frame.call);
    const int first = passes_object_first(*frame.call) ? 1 : 0;
    for (int i = first; i < std::ssize(arguments); ++i) {
        if (Entity(clang_Cursor_getArgument(frame.code->cursor, i - first)) == parameter) {
            return Site{arguments[i], frame.caller};
        }
    }
    return std::nullopt;
}

std::optional<Site> Calls::result_of(Site call) {
    const Frame* frame = is_unseen(*call.node) ? nullptr : enter(call);
    if (frame == nullptr || frame->call == nullptr || !file_.dormant_code(*frame->code).empty()) {
        return std::nullopt;
    }
    std::vector<const Node*> returns = frame->code->all();
    std::erase_if(returns, [](const Node* node) { return node->kind() != CXCursor_ReturnStmt; });
    if (returns.size() != 1 || returns[0]->children.empty()) {
        return std::nullopt;
    }
    return Site{returns[0]->children[0], frame};
}

} // namespace crosstune::translator
