package dev.bluejay.transport;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The open lanes, sorted by native pointer, so that an event finds its lane with no boxing. */
final class LaneTable {
    private final List<NativeLane> lanes = new ArrayList<>();
    private long[] pointers = new long[8];

    void add(NativeLane lane) {
        int index = -search(lane.pointer()) - 1;
        if (lanes.size() == pointers.length) {
            pointers = Arrays.copyOf(pointers, 2 * pointers.length);
        }
        System.arraycopy(pointers, index, pointers, index + 1, lanes.size() - index);
        pointers[index] = lane.pointer();
        lanes.add(index, lane);
    }

    NativeLane get(long pointer) {
        return lanes.get(search(pointer));
    }

    void remove(NativeLane lane) {
        int index = search(lane.pointer());
        lanes.remove(index);
        System.arraycopy(pointers, index + 1, pointers, index, lanes.size() - index);
    }

    List<NativeLane> snapshot() {
        return List.copyOf(lanes);
    }

    private int search(long pointer) {
        return Arrays.binarySearch(pointers, 0, lanes.size(), pointer);
    }
}
