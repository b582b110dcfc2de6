final class StackMachine implements Kernel {
    private enum Op { PUSH, LOAD, STORE, ADD, MULTIPLY, DIVIDE, REMAINDER, LESS, JUMP, JUMP_IF_ZERO, HALT }

    private record Instruction(Op op, int operand) {}

    private static final int N = 0, X = 1, STEPS = 2;

    private static Instruction of(Op op, int operand) { return new Instruction(op, operand); }

    private static Instruction of(Op op) { return of(op, 0); }

    /** Counts the steps of the Collatz sequences that start below a limit. */
    private final Instruction[] program = {
        of(Op.LOAD, N), of(Op.PUSH, 1), of(Op.ADD), of(Op.STORE, N), of(Op.LOAD, N), of(Op.STORE, X),
        of(Op.PUSH, 1), of(Op.LOAD, X), of(Op.LESS), of(Op.JUMP_IF_ZERO, 30),
        of(Op.LOAD, STEPS), of(Op.PUSH, 1), of(Op.ADD), of(Op.STORE, STEPS),
        of(Op.LOAD, X), of(Op.PUSH, 2), of(Op.REMAINDER), of(Op.JUMP_IF_ZERO, 25),
        of(Op.LOAD, X), of(Op.PUSH, 3), of(Op.MULTIPLY), of(Op.PUSH, 1), of(Op.ADD), of(Op.STORE, X), of(Op.JUMP, 6),
        of(Op.LOAD, X), of(Op.PUSH, 2), of(Op.DIVIDE), of(Op.STORE, X), of(Op.JUMP, 6),
        of(Op.PUSH, 4000), of(Op.LOAD, N), of(Op.LESS), of(Op.JUMP_IF_ZERO, 0), of(Op.HALT),
    };
    private final long[] stack = new long[16];
    private int depth;

    private void push(long value) { stack[depth++] = value; }

    private long pop() { return stack[--depth]; }

    @Override
    public long run() {
        long[] variables = new long[3];
        for (int next = 0; ; ) {
            Instruction at = program[next++];
            switch (at.op) {
                case PUSH -> push(at.operand);
                case LOAD -> push(variables[at.operand]);
                case STORE -> variables[at.operand] = pop();
                case ADD -> push(pop() + pop());
                case MULTIPLY -> push(pop() * pop());
                case DIVIDE, REMAINDER -> {
                    long divisor = pop(), dividend = pop();
                    push(at.op == Op.DIVIDE ? dividend / divisor : dividend % divisor);
                }
                case LESS -> push(pop() > pop() ? 1 : 0);
                case JUMP -> next = at.operand;
                case JUMP_IF_ZERO -> next = pop() == 0 ? at.operand : next;
                case HALT -> { return variables[STEPS]; }
            }
        }
    }
}
