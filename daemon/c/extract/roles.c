#include "c/extract/roles.h"

#include "c/extract/shapes.h"

#define ROLE(name) (1U << C_role_##name)

/* A variable has these until one use or assignment offends. It gains the others by one that
 * matches. So both kinds are marks that are only ever added, and that flow along assignments. */
#define KEPT                                                                                       \
    (ROLE(bool) | ROLE(const_assign) | ROLE(counter) | ROLE(linear) | ROLE(mode) | ROLE(synt_const))
#define OF_INTEGERS (ROLE(thread_descr) - 1)
#define OF_FLOATS (ROLE(const_assign) | ROLE(mode) | ROLE(synt_const))
#define OF_ALL (ROLE(thread_descr) | ROLE(heap_ptr))

#define READ_CHARACTERS "getc fgetc getchar getc_unlocked getchar_unlocked _IO_getc"
#define TAKE_CHARACTERS                                                                            \
    "putc fputc putchar ungetc _IO_putc isalnum isalpha isascii isblank iscntrl isdigit isgraph "  \
    "islower isprint ispunct isspace isupper isxdigit tolower toupper"
#define OPEN_FILES                                                                                 \
    "open open64 openat creat creat64 dup dup2 dup3 fcntl fileno socket accept mkstemp"
#define USE_FILES                                                                                  \
    "read write pread pwrite lseek lseek64 fstat fstat64 close fcntl dup dup2 fsync ftruncate "    \
    "ioctl"

/* The marks in `roles` flow from a variable to another. */
struct flowing {
    int to, next;
    unsigned roles;
};

struct roles {
    const struct tree *tree;
    unsigned *marks;
    int *first_flow;
    GArray *flows;
};

static unsigned fitting_roles(unsigned type)
{
    return OF_ALL | (type & TYPE_INTEGER ? OF_INTEGERS : type & TYPE_FLOAT ? OF_FLOATS : 0);
}

struct roles *roles_new(const struct tree *tree)
{
    struct roles *r = g_new(struct roles, 1);
    size_t count = tree->symbols->len;
    *r = (struct roles){tree, g_new(unsigned, count + 1), g_new(int, count + 1),
                        g_array_new(FALSE, FALSE, sizeof(struct flowing))};
    for (int i = 0; i < (int)count; i++) {
        r->marks[i] = KEPT & ~fitting_roles(symbol_at(tree, i)->type);
        r->first_flow[i] = NONE;
    }
    return r;
}

static void mark(struct roles *r, int variable, unsigned roles)
{
    if (variable != NONE)
        r->marks[variable] |= roles;
}

void roles_give(struct roles *roles, int variable, enum c_feature role)
{
    mark(roles, variable, 1U << role);
}

/* The variable, or the result of a function with a body, that an expression is. */
static int holder_of(const struct roles *r, int node)
{
    int callee = callee_of(r->tree, bare(r->tree, node));
    if (callee != NONE && symbol_at(r->tree, callee)->definition != NONE)
        return callee;
    return variable_of(r->tree, node);
}

static void mark_node(struct roles *r, int node, unsigned roles)
{
    mark(r, holder_of(r, node), roles);
}

static void let_flow(struct roles *r, int from, int to, unsigned roles)
{
    struct flowing flowing = {to, r->first_flow[from], roles};
    r->first_flow[from] = (int)r->flows->len;
    g_array_append_val(r->flows, flowing);
}

static unsigned marks_from_library(const char *function)
{
    return ROLE(input) | ROLE(bool) | ROLE(synt_const) |
           (is_one_of(function, READ_CHARACTERS) ? ROLE(char) : 0) |
           (is_one_of(function, OPEN_FILES) ? ROLE(file_descr) : 0) |
           (is_one_of(function, ALLOCATORS) ? ROLE(heap_ptr) : 0);
}

static unsigned marks_from_constant(const struct node *value)
{
    bool is_bool = (value->known && (value->value == 0 || value->value == 1)) ||
                   is_comparison(value) || is_logical(value);
    return ROLE(synt_const) | (is_bool ? 0 : ROLE(bool)) |
           (value->type & TYPE_INTEGER ? 0 : ROLE(counter)) |
           (value->kind == CXCursor_CharacterLiteral ? ROLE(char) : 0);
}

/* The process has a large stack, and may crash without harm to the daemon. */
/* NOLINTBEGIN(misc-no-recursion) */
static void receive(struct roles *r, int target, int value, unsigned asked);

/* `left` is the target itself in x += 1, and `right` is NONE in x++. */
static void receive_arithmetic(struct roles *r, int target, int op, int left, int right,
                               unsigned asked)
{
    bool left_constant = node_at(r->tree, left)->constant;
    bool right_constant = right == NONE || node_at(r->tree, right)->constant;
    bool sum = op == CXBinaryOperator_Add || op == CXBinaryOperator_Sub;
    bool counts =
        sum && ((right_constant && holder_of(r, left) == target) ||
                (op == CXBinaryOperator_Add && left_constant && holder_of(r, right) == target));
    bool linear = sum || (op == CXBinaryOperator_Mul && (left_constant || right_constant));
    mark(r, target, asked & KEPT & ~(counts ? ROLE(counter) : 0) & ~(linear ? ROLE(linear) : 0));
    if (linear && asked & ROLE(linear)) {
        receive(r, target, left, ROLE(linear));
        receive(r, target, right, ROLE(linear));
    }
}

/* Of the roles in `asked`, marks those that receiving `value` gives or takes away. */
static void receive(struct roles *r, int target, int value, unsigned asked)
{
    const struct tree *tree = r->tree;
    value = bare(tree, value);
    if (target == NONE || value == NONE)
        return;
    const struct node *node = node_at(tree, value);
    if (holder_of(r, value) != NONE) {
        let_flow(r, holder_of(r, value), target, asked & ~ROLE(mode));
    } else if (node->constant) {
        mark(r, target, asked & marks_from_constant(node));
    } else if (library_callee_of(tree, value)) {
        mark(r, target, asked & marks_from_library(library_callee_of(tree, value)));
    } else if (is_comparison(node) || is_logical(node)) {
        mark(r, target, asked & KEPT & ~ROLE(bool));
    } else if (node->kind == CXCursor_ConditionalOperator) {
        receive(r, target, child_of(tree, value, 1), asked);
        receive(r, target, child_of(tree, value, 2), asked);
    } else if (is_write(node) || is_binary(node, CXBinaryOperator_Comma)) {
        receive(r, target, is_write(node) ? value + 1 : child_of(tree, value, 1), asked);
    } else if (is_unary(node, CXUnaryOperator_Minus)) {
        mark(r, target, asked & KEPT & ~ROLE(linear));
        receive(r, target, value + 1, asked & ROLE(linear));
    } else if (arithmetic_of(node)) {
        receive_arithmetic(r, target, node->op, value + 1, child_of(tree, value, 1), asked);
    } else {
        mark(r, target, asked & KEPT);
    }
}

static void take_condition(struct roles *r, int test)
{
    test = bare(r->tree, test);
    const struct node *node = node_at(r->tree, test);
    int left = child_of(r->tree, test, 0), right = child_of(r->tree, test, 1);
    mark_node(r, test, ROLE(branch_cond));
    if (is_logical(node)) {
        EACH_CHILD (r->tree, test, child)
            take_condition(r, child);
    } else if (is_binary(node, CXBinaryOperator_EQ) || is_binary(node, CXBinaryOperator_NE)) {
        if (node_at(r->tree, right)->known && node_at(r->tree, right)->value == 0)
            mark_node(r, left, ROLE(branch_cond));
        if (node_at(r->tree, left)->known && node_at(r->tree, left)->value == 0)
            mark_node(r, right, ROLE(branch_cond));
    }
}
/* NOLINTEND(misc-no-recursion) */

static void take_operand(struct roles *r, int op, int operand, int other)
{
    const struct node *beside = other == NONE ? NULL : node_at(r->tree, other);
    if (op == CXBinaryOperator_EQ || op == CXBinaryOperator_NE) {
        mark_node(r, operand, beside && beside->constant ? 0 : ROLE(mode));
        receive(r, holder_of(r, operand), other, ROLE(bool));
        return;
    }
    bool on_bits =
        op == CXBinaryOperator_Shl || op == CXBinaryOperator_Shr || op >= CXBinaryOperator_And;
    bool offsets = (op == CXBinaryOperator_Add || op == CXBinaryOperator_Sub) && beside &&
                   beside->type & (TYPE_POINTER | TYPE_ARRAY);
    mark_node(r, operand,
              ROLE(bool) | ROLE(mode) | (offsets ? ROLE(offset) : 0) |
                  (on_bits                      ? ROLE(bitvector)
                   : op == CXBinaryOperator_Rem ? 0
                                                : ROLE(used_in_arithm)));
}

static void take_operator(struct roles *r, int index)
{
    const struct node *node = node_at(r->tree, index);
    int left = index + 1, right = child_of(r->tree, index, 1), op = arithmetic_of(node);
    if (is_binary(node, CXBinaryOperator_Assign))
        receive(r, variable_of(r->tree, left), right, ~0U);
    else if (is_write(node) && variable_of(r->tree, left) != NONE)
        receive_arithmetic(r, variable_of(r->tree, left), op, left, right, ~0U);
    else if (is_unary(node, CXUnaryOperator_Not))
        mark_node(r, left, ROLE(bool) | ROLE(bitvector));
    else if (is_unary(node, CXUnaryOperator_Minus))
        mark_node(r, left, ROLE(bool) | ROLE(used_in_arithm));
    if (node->kind == CXCursor_BinaryOperator && is_logical(node))
        EACH_CHILD (r->tree, index, child)
            mark_node(r, child, ROLE(mode));
    if (op) {
        take_operand(r, op, left, right);
        if (right != NONE)
            take_operand(r, op, right, left);
    }
}

static void take_size(struct roles *r, int size)
{
    size = bare(r->tree, size);
    mark_node(r, size, ROLE(array_size));
    if (size == NONE || !is_binary(node_at(r->tree, size), CXBinaryOperator_Mul))
        return;
    for (int side = 0; side < 2; side++)
        if (node_at(r->tree, bare(r->tree, child_of(r->tree, size, side)))->kind ==
            CXCursor_UnaryExpr)
            mark_node(r, child_of(r->tree, size, 1 - side), ROLE(array_size));
}

static void take_library_call(struct roles *r, int call, const char *name)
{
    const struct tree *tree = r->tree;
    int first = child_of(tree, call, 1);
    mark_node(r, first,
              (is_one_of(name, TAKE_CHARACTERS) ? ROLE(char) : 0) |
                  (is_one_of(name, USE_FILES) ? ROLE(file_descr) : 0));
    if (is_one_of(name, "malloc realloc"))
        take_size(r, last_child_of(tree, call));
    unsigned threaded = is_one_of(name, "pthread_*") ? ROLE(thread_descr) : 0;
    EACH_CHILD (tree, call, argument) {
        int inner = bare(tree, argument);
        mark(r, variable_of(tree, argument), threaded);
        if (is_unary(node_at(tree, inner), CXUnaryOperator_AddrOf))
            mark(r, variable_of(tree, inner + 1), threaded | ROLE(input) | ROLE(synt_const));
    }
}

static void take_call(struct roles *r, int call)
{
    const struct tree *tree = r->tree;
    int callee = callee_of(tree, call);
    if (callee == NONE)
        return;
    int definition = symbol_at(tree, callee)->definition;
    if (definition == NONE) {
        take_library_call(r, call, symbol_at(tree, callee)->name);
        return;
    }
    int parameter = definition + 1;
    EACH_CHILD (tree, call, argument) {
        if (argument == call + 1 || node_at(tree, parameter)->kind != CXCursor_ParmDecl)
            continue;
        receive(r, node_at(tree, parameter)->symbol, argument, ~0U);
        parameter = node_at(tree, parameter)->end;
    }
}

static void take_uses(struct roles *r)
{
    const struct tree *tree = r->tree;
    for (int i = 0, function = NONE; i < (int)tree->nodes->len; i++) {
        const struct node *node = node_at(tree, i);
        switch (node->kind) {
        case CXCursor_FunctionDecl:
            function = node->end > i + 1 ? node->symbol : function;
            break;
        case CXCursor_VarDecl:
        case CXCursor_ReturnStmt:
            receive(r, node->kind == CXCursor_VarDecl ? node->symbol : function,
                    child_of(tree, i, 0), ~0U);
            break;
        case CXCursor_UnaryOperator:
        case CXCursor_BinaryOperator:
        case CXCursor_CompoundAssignOperator:
            take_operator(r, i);
            break;
        case CXCursor_ArraySubscriptExpr:
            mark_node(r, child_of(tree, i, 1), ROLE(array_index));
            break;
        case CXCursor_IfStmt:
            take_condition(r, i + 1);
            break;
        case CXCursor_CallExpr:
            take_call(r, i);
            break;
        default:
            break;
        }
    }
}

/* A variable is taken up again only when it has a new mark, so at most once for each role. */
static void spread(struct roles *r)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < (int)r->tree->symbols->len; i++)
        g_array_append_val(open, i);
    for (size_t i = 0; i < open->len; i++) {
        int from = g_array_index(open, int, i);
        for (int f = r->first_flow[from]; f != NONE;) {
            struct flowing flowing = g_array_index(r->flows, struct flowing, f);
            if (r->marks[from] & flowing.roles & ~r->marks[flowing.to])
                g_array_append_val(open, flowing.to);
            r->marks[flowing.to] |= r->marks[from] & flowing.roles;
            f = flowing.next;
        }
    }
}

static unsigned roles_of(unsigned marks, unsigned type)
{
    static const unsigned by_type[][2] = {
        {TYPE_INTEGER, ROLE(scalar_int)},
        {TYPE_FLOAT, ROLE(scalar_float)},
        {TYPE_POINTER, ROLE(ptr)},
        {TYPE_TO_SCALAR, ROLE(ptr_scalar)},
        {TYPE_TO_STRUCT, ROLE(ptr_struct)},
        {TYPE_TO_POINTER_FIELD, ROLE(ptr_struct_ptr)},
        {TYPE_TO_RECURSIVE, ROLE(ptr_struct_rec)},
        {TYPE_TO_COMPLEX, ROLE(ptr_compl_struct)},
    };
    marks |= marks & ROLE(const_assign) ? ROLE(mode) : 0;
    unsigned roles = (marks ^ KEPT) & fitting_roles(type);
    for (size_t i = 0; i < G_N_ELEMENTS(by_type); i++)
        roles |= type & by_type[i][0] ? by_type[i][1] : 0;
    return roles;
}

void roles_finish(struct roles *roles, double *features)
{
    const struct tree *tree = roles->tree;
    take_uses(roles);
    spread(roles);
    double variables = 0;
    for (int i = 0; i < (int)tree->symbols->len; i++) {
        const struct symbol *symbol = symbol_at(tree, i);
        if (symbol->name && (symbol->definition == NONE || symbol->type & TYPE_VOID))
            continue;
        variables++;
        unsigned held = roles_of(roles->marks[i], symbol->type);
        for (unsigned role = 0; role < C_ROLE_COUNT; role++)
            features[role] += held >> role & 1;
    }
    for (unsigned role = 0; variables > 0 && role < C_ROLE_COUNT; role++)
        features[role] /= variables;
    g_array_unref(roles->flows);
    g_free(roles->first_flow);
    g_free(roles->marks);
    g_free(roles);
}
