#include "facts/name_stack.h"

#include "base/number.h"
#include "support/unit.h"

static const struct {
  const char *stack;
  const char *scope;
  const char *primitive;
  const char *phase;
} cases[] = {
    {"", "", "", "other"},
    {"params['w']", "", "params", "other"},
    {"jit(f)", "", "", "other"},
    {"jit(f)/jit(main)/add", "", "add", "other"},
    {"jit(f)/optimizer/mul", "optimizer", "mul", "other"},
    {"jit(f)/jvp()/convert_element_type", "", "convert_element_type", "forward"},
    {"jit(f)/jvp(block_1)/mlp/jit(_where)/select_n", "block_1/mlp", "select_n", "forward"},
    {"jit(f)/jvp(jit(_where))/select_n", "", "select_n", "forward"},
    {"jit(f)/jvp(a/b)/c/tanh", "a/b/c", "tanh", "forward"},
    {"jit(f)/jvp(block)/transpose", "block", "transpose", "forward"},
    {"jit(f)/transpose(jvp(block_1))/mlp/transpose", "block_1/mlp", "transpose", "backward"},
    {"jit(f)/transpose(jvp(block_1))", "block_1", "", "backward"},
    {"jit(f)/vmap(transpose(jvp(Dense(3))))/mul", "Dense(3)", "mul", "backward"},
    {"jit(f)/jvp(rnn)/vmap()/while/body/closed_call/gate/exp", "rnn/gate", "exp", "forward"},
    {"jit(f)/jvp()/while/body/eval_jaxpr/mlp/mul", "mlp", "mul", "forward"},
    {"jit(f)/rnn/while/cond/lt", "rnn", "lt", "other"},
    {"jit(f)/robot/body/add", "robot/body", "add", "other"},
    {"jit(f)/a/cond/branch_1_fun/b/add", "a/b", "add", "other"},
    {"jit(f)/jvp(a)/checkpoint/b/tanh", "a/b", "tanh", "forward"},
    {"jit(f)/transpose(jvp(a))/b/jvp(a)/b/checkpoint/c/mul", "a/b/c", "mul", "backward"},
    {"jit(f)/transpose(jvp(a))/checkpoint/rematted_computation/c/exp", "a/c", "exp", "recompute"},
    {"jit(f)/a/slice[start=(0, 1) path=x/y]", "a", "slice", "other"},
    {"jit(f)/a/mul;jit(f)/b/add", "a", "mul", "other"},
    {"sequential/dense/MatMul", "sequential/dense", "MatMul", "other"},
    {"gradient_tape/sequential/dense/ReluGrad", "sequential/dense", "ReluGrad", "backward"},
    {"//a//b)/c(/d", "a/b)", "c(/d", "other"},
};

TEST(name_stacks_give_their_scope_primitive_and_phase) {
  Buffer scope = {0};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const NameStack parsed = name_stack_parse(text_from(cases[i].stack), &scope);
    CHECK_TEXT(buffer_text(&scope), cases[i].scope);
    CHECK_TEXT(parsed.primitive, cases[i].primitive);
    CHECK_TEXT(text_from(parsed.phase), cases[i].phase);
  }
  buffer_free(&scope);
}
