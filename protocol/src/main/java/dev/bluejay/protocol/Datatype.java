package dev.bluejay.protocol;

import dev.bluejay.protocol.wire.Wire;
import org.jspecify.annotations.Nullable;

/** The element types of a buffer. Blocks are matched and moved as bytes, so only the size matters to a server. */
public enum Datatype {
    BYTE(Wire.Datatype.DATATYPE_BYTE, 1),
    INT16(Wire.Datatype.DATATYPE_INT16, 2),
    INT32(Wire.Datatype.DATATYPE_INT32, 4),
    INT64(Wire.Datatype.DATATYPE_INT64, 8),
    FLOAT32(Wire.Datatype.DATATYPE_FLOAT32, 4),
    FLOAT64(Wire.Datatype.DATATYPE_FLOAT64, 8),
    COMPLEX64(Wire.Datatype.DATATYPE_COMPLEX64, 8),
    COMPLEX128(Wire.Datatype.DATATYPE_COMPLEX128, 16),
    INT32_PAIR(Wire.Datatype.DATATYPE_INT32_PAIR, 8),
    FLOAT32_INT32(Wire.Datatype.DATATYPE_FLOAT32_INT32, 8);

    private static final Datatype[] ALL = values();

    private final int code;
    private final int bytes;

    Datatype(Wire.Datatype code, int bytes) {
        this.code = code.getNumber();
        this.bytes = bytes;
    }

    public int bytes() {
        return bytes;
    }

    int code() {
        return code;
    }

    static @Nullable Datatype withCode(int code) {
        for (Datatype type : ALL) {
            if (type.code == code) {
                return type;
            }
        }
        return null;
    }
}
