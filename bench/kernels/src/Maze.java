import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

final class Maze implements Kernel {
    private static final int SIDE = 150;

    private record Cell(int x, int y) {
        int index() { return y * SIDE + x; }
    }

    private record Wall(Cell one, Cell other) {}

    private static int find(int[] parents, int member) {
        while (parents[member] != member) member = parents[member] = parents[parents[member]];
        return member;
    }

    @Override
    public long run() {
        List<Wall> walls = new ArrayList<>();
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                if (x > 0) walls.add(new Wall(new Cell(x, y), new Cell(x - 1, y)));
                if (y > 0) walls.add(new Wall(new Cell(x, y), new Cell(x, y - 1)));
            }
        }
        Collections.shuffle(walls, new Random(1));
        int[] parents = IntStream.range(0, SIDE * SIDE).toArray();
        Map<Cell, List<Cell>> doors = new HashMap<>();
        for (Wall wall : walls) {
            int one = find(parents, wall.one.index()), other = find(parents, wall.other.index());
            if (one == other) continue;
            parents[one] = other;
            doors.computeIfAbsent(wall.one, cell -> new ArrayList<>()).add(wall.other);
            doors.computeIfAbsent(wall.other, cell -> new ArrayList<>()).add(wall.one);
        }
        Map<Cell, Integer> steps = new HashMap<>(Map.of(new Cell(0, 0), 0));
        for (Deque<Cell> frontier = new ArrayDeque<>(steps.keySet()); !frontier.isEmpty(); ) {
            Cell cell = frontier.poll();
            for (Cell next : doors.get(cell)) {
                if (steps.putIfAbsent(next, steps.get(cell) + 1) == null) frontier.add(next);
            }
        }
        return steps.get(new Cell(SIDE - 1, SIDE - 1));
    }
}
