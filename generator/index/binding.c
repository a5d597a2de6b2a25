#include "generator/index/binding.h"

#include <lauxlib.h>

#include "generator/index/expr.h"

// Upvalues of every function here: the metatable of expressions, and their methods and fields by name.
#define METATABLE lua_upvalueindex(1)
#define MEMBERS lua_upvalueindex(2)

enum field { LO, HI, MULTIPLE, VALUE, ATOM_NAME, IS_LONG, VARYING, DIGIT };

// An expression in Lua. Its user value is its arena.
struct handle {
    const struct expr *expr;
    const struct arena *arena;
};

static int push_expr(struct arena *arena, const struct expr *expr) {
    lua_State *lua = arena->lua;
    if (!expr) {
        lua_pushnil(lua);
        return 1;
    }
    *(struct handle *)lua_newuserdatauv(lua, sizeof(struct handle), 1) = (struct handle){expr, arena};
    arena_push(lua);
    lua_setiuservalue(lua, -2, 1);
    lua_pushvalue(lua, METATABLE);
    lua_setmetatable(lua, -2);
    return 1;
}

static const struct handle *test_handle(lua_State *lua, int index) {
    const struct handle *handle = lua_touserdata(lua, index);
    if (!handle || !lua_getmetatable(lua, index))
        return nullptr;
    const bool is_expr = lua_rawequal(lua, -1, METATABLE);
    lua_pop(lua, 1);
    return is_expr ? handle : nullptr;
}

// The value as an expression that new ones may point into.
static const struct expr *check_index(struct arena *arena, int index) {
    lua_State *lua = arena->lua;
    const struct handle *handle = test_handle(lua, index);
    if (!handle && !lua_isinteger(lua, index))
        arena_fail(arena, "an index must be an integer or an index expression");
    if (!handle)
        return expr_of_integer(arena, lua_tointeger(lua, index));
    if (handle->arena != arena) {
        lua_getiuservalue(lua, index, 1);
        arena_keep(lua);
    }
    return handle->expr;
}

static int apply(lua_State *lua,
                 const struct expr *(*operation)(struct arena *, const struct expr *, const struct expr *)) {
    struct arena *arena = arena_current(lua);
    const struct expr *a = check_index(arena, 1), *b = check_index(arena, 2);
    return push_expr(arena, operation(arena, a, b));
}

static int add(lua_State *lua) {
    return apply(lua, expr_add);
}

static int subtract(lua_State *lua) {
    return apply(lua, expr_subtract);
}

static int multiply(lua_State *lua) {
    return apply(lua, expr_multiply);
}

static int quotient(lua_State *lua) {
    return apply(lua, expr_quotient);
}

static int modulo(lua_State *lua) {
    return apply(lua, expr_remainder);
}

static int exact_quotient(lua_State *lua) {
    return apply(lua, expr_exact_quotient);
}

static int minimum(lua_State *lua) {
    return apply(lua, expr_min);
}

static int of(lua_State *lua) {
    lua_settop(lua, 1);
    if (test_handle(lua, 1))
        return 1;
    struct arena *arena = arena_current(lua);
    return push_expr(arena, check_index(arena, 1));
}

static int is_expr(lua_State *lua) {
    lua_pushboolean(lua, test_handle(lua, 1) != nullptr);
    return 1;
}

static int reassemble(lua_State *lua) {
    struct arena *arena = arena_current(lua);
    return push_expr(arena, expr_reassemble(arena, check_index(arena, 1)));
}

static struct digit check_digit(struct arena *arena, int table) {
    lua_State *lua = arena->lua;
    if (lua_isnoneornil(lua, table))
        return (struct digit){};
    lua_getfield(lua, table, "flat");
    lua_getfield(lua, table, "place");
    const bool has_size = lua_getfield(lua, table, "size") != LUA_TNIL;
    lua_getfield(lua, table, "count");
    return (struct digit){check_index(arena, -4), check_index(arena, -3), has_size ? check_index(arena, -2) : nullptr,
                          luaL_checkinteger(lua, -1)};
}

static int push_digit(struct arena *arena, struct digit digit) {
    lua_State *lua = arena->lua;
    lua_createtable(lua, 0, 4);
    push_expr(arena, digit.flat);
    lua_setfield(lua, -2, "flat");
    push_expr(arena, digit.place);
    lua_setfield(lua, -2, "place");
    push_expr(arena, digit.size);
    lua_setfield(lua, -2, "size");
    lua_pushinteger(lua, digit.count);
    lua_setfield(lua, -2, "count");
    return 1;
}

static int named(lua_State *lua) {
    enum { TEXT = 1, LOWEST, HIGHEST, DIVISOR, DIFFERS, LONG, PLACE };
    struct arena *arena = arena_current(lua);
    const struct range range = {checked(arena, false, luaL_checkinteger(lua, LOWEST)), luaL_checkinteger(lua, HIGHEST)};
    const bool is_long = lua_toboolean(lua, LONG) || needs_long(range);
    struct atom atom = {NAME, .range = range, .multiple = luaL_optinteger(lua, DIVISOR, 1),
                        .is_varying = lua_toboolean(lua, DIFFERS),
                        .printed = {arena_join(arena, luaL_checkstring(lua, TEXT), nullptr), PRIMARY, range, is_long}};
    luaL_argcheck(lua, range.lo <= range.hi && atom.multiple > 0, HIGHEST, "an empty range");
    atom.digit = check_digit(arena, PLACE);
    return push_expr(arena, expr_of_atom(arena, atom));
}

static int to_string(lua_State *lua) {
    struct arena *arena = arena_current(lua);
    lua_pushstring(lua, print_expr(arena, check_index(arena, 1)).text);
    return 1;
}

static int lone_atom(lua_State *lua) {
    if (expr_atom(check_index(arena_current(lua), 1)))
        lua_settop(lua, 1);
    else
        lua_pushnil(lua);
    return 1;
}

static int is_varying(lua_State *lua) {
    lua_pushboolean(lua, expr_is_varying(check_index(arena_current(lua), 1)));
    return 1;
}

static int split(lua_State *lua) {
    struct arena *arena = arena_current(lua);
    const struct expr *expr = check_index(arena, 1);
    const struct atom *variable = expr_atom(check_index(arena, 2));
    const struct parts parts = variable ? expr_split(arena, expr, variable) : (struct parts){&expr_zero, expr};
    push_expr(arena, parts.rest);
    push_expr(arena, parts.taken);
    push_expr(arena, expr_stride(arena, parts.taken, variable));
    return 3;
}

// Adds them to the table on top of the stack.
static void list_variables(struct arena *arena, const struct expr *expr) {
    for (size_t i = 0; expr && i < expr->count; i++) {
        for (size_t j = 0; j < expr->terms[i].count; j++) {
            const struct atom *const *atom = &expr->terms[i].atoms[j];
            list_variables(arena, (*atom)->left);
            list_variables(arena, (*atom)->right);
            if ((*atom)->kind == NAME && !is_constant((*atom)->range)) {
                push_expr(arena, expr_of_term(arena, (struct term){1, 1, atom}));
                lua_setfield(arena->lua, -2, (*atom)->printed.text);
            }
        }
    }
}

static int variables(lua_State *lua) {
    struct arena *arena = arena_current(lua);
    const struct expr *expr = check_index(arena, 1);
    lua_settop(lua, 2);
    if (lua_isnil(lua, 2))
        lua_newtable(lua);
    list_variables(arena, expr);
    return 1;
}

// The fields that only a lone variable or size has.
static int push_atom_field(lua_State *lua, const struct atom *atom, enum field field) {
    if (!atom || atom->kind != NAME || (field == DIGIT && !atom->digit.flat))
        return 0;
    if (field == DIGIT) {
        struct arena *arena = arena_current(lua);
        check_index(arena, 1);
        return push_digit(arena, atom->digit);
    }
    if (field == ATOM_NAME)
        lua_pushstring(lua, atom->printed.text);
    else
        lua_pushboolean(lua, field == IS_LONG ? atom->printed.is_long : atom->is_varying);
    return 1;
}

// Only Lua itself can call this, since the metatable is hidden; so its first argument is an expression.
static int look_up(lua_State *lua) {
    const struct expr *expr = ((const struct handle *)lua_touserdata(lua, 1))->expr;
    if (lua_rawget(lua, MEMBERS) != LUA_TNUMBER)
        return 1;
    const enum field field = (enum field)lua_tointeger(lua, -1);
    if (field > VALUE)
        return push_atom_field(lua, expr_atom(expr), field);
    if (field == VALUE && !is_constant(expr->range))
        return 0;
    lua_pushinteger(lua, field == MULTIPLE ? expr->multiple : field == HI ? expr->range.hi : expr->range.lo);
    return 1;
}

static void add_functions(lua_State *lua, int table, const luaL_Reg *functions) {
    lua_pushvalue(lua, table);
    lua_pushvalue(lua, -3);
    lua_pushvalue(lua, -3);
    luaL_setfuncs(lua, functions, 2);
    lua_pop(lua, 1);
}

void index_open(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"of", of},        {"is_expr", is_expr},       {"named", named},
        {"min", minimum},  {"reassemble", reassemble}, {"exact_quotient", exact_quotient},
        {nullptr, nullptr}};
    static const luaL_Reg operators[] = {{"__add", add},       {"__sub", subtract}, {"__mul", multiply},
                                         {"__idiv", quotient}, {"__mod", modulo},   {"__tostring", to_string},
                                         {"__index", look_up}, {nullptr, nullptr}};
    static const luaL_Reg methods[] = {{"atom", lone_atom},
                                       {"is_varying", is_varying},
                                       {"split", split},
                                       {"variables", variables},
                                       {nullptr, nullptr}};
    static const char *const fields[] = {"lo", "hi", "multiple", "value", "name", "is_long", "varying", "digit"};

    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushliteral(lua, "Expr");
    lua_setfield(lua, -2, "__metatable");
    lua_newtable(lua);
    for (enum field field = LO; field <= DIGIT; field++) {
        lua_pushinteger(lua, field);
        lua_setfield(lua, -2, fields[field]);
    }
    add_functions(lua, -3, functions);
    add_functions(lua, -2, operators);
    add_functions(lua, -1, methods);
    lua_pop(lua, 2);
}
