package dev.bluejay.protocol;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.bluejay.protocol.HostMessage.BadRequest;
import dev.bluejay.protocol.HostMessage.Goodbye;
import dev.bluejay.protocol.HostMessage.Request;
import dev.bluejay.protocol.wire.Classic.ClassicRequest;

/** Reads the messages of the C prototype dpu_mpi as Bluejay's own. */
public final class ClassicDecoder {
    /** The only group of the classic wire. */
    public static final long GROUP = 0;

    /** The client works out the sizes of its regions in 32 bits. */
    private static final long REGION_BYTES = 1L << 31;

    private ClassicDecoder() {}

    /** Returns a {@link Request}, a {@link BadRequest} or a {@link Goodbye}. */
    public static HostMessage decode(byte[] bytes, int ranks) throws ProtocolException {
        if (bytes.length == 1) {
            return new Goodbye();
        }
        ClassicRequest request;
        try {
            request = ClassicRequest.parseFrom(bytes);
        } catch (InvalidProtocolBufferException e) {
            throw new ProtocolException("a message is malformed: " + e.getMessage());
        }
        try {
            return translate(request, ranks);
        } catch (ProtocolException e) {
            return new BadRequest(request.getCookie(), GROUP, Fault.badRequest(e.getMessage()));
        }
    }

    private static Request translate(ClassicRequest request, int ranks) throws ProtocolException {
        int sendSize = sizeOf(request.getSendDatatype());
        int receiveSize = sizeOf(request.getRecvDatatype());
        long sendCount = Integer.toUnsignedLong(request.getSendElems());
        long receiveCount = Integer.toUnsignedLong(request.getRecvElems());
        // The client sizes both of its regions with the send type.
        if (receiveSize > sendSize) {
            throw new ProtocolException("the receive type is larger than the send type, so its region is too small");
        }
        if (Math.max(sendCount, receiveCount) * sendSize * ranks >= REGION_BYTES) {
            throw new ProtocolException("a buffer reaches 2 GiB, more than the classic client can register");
        }
        return new Request(
                request.getCookie(),
                GROUP,
                buffer(request.getSendBuf(), request.getSendRkey(), sendCount * sendSize, ranks),
                buffer(request.getRecvBuf(), request.getRecvRkey(), receiveCount * receiveSize, ranks));
    }

    private static HostBuffer buffer(long address, int key, long blockBytes, int ranks) {
        return new HostBuffer(
                address, blockBytes * ranks, Integer.toUnsignedLong(key), Datatype.BYTE, new Blocks.Even(blockBytes));
    }

    /** The size of the prototype's datatypes on 64-bit Linux. */
    private static int sizeOf(long code) throws ProtocolException {
        return switch (Math.clamp(code, 0, Integer.MAX_VALUE)) {
            // CHAR, UNSIGNED_CHAR, BYTE, PACKED, INT8_T, SIGNED_CHAR, UINT8_T, C_BOOL, CXX_BOOL
            case 1, 2, 13, 16, 17, 18, 22, 33, 38 -> 1;
            // SHORT, UNSIGNED_SHORT, INT16_T, UINT16_T
            case 3, 4, 25, 27 -> 2;
            // INT, UNSIGNED, FLOAT, UINT32_T, INT32_T
            case 5, 6, 10, 14, 28 -> 4;
            // LONG, UNSIGNED_LONG, LONG_LONG_INT, DOUBLE, FLOAT_INT, 2INT, INT64_T, UINT64_T, AINT, OFFSET,
            // and the four names of a complex float
            case 7, 8, 9, 11, 19, 26, 29, 30, 31, 32, 34, 35, 39, 41 -> 8;
            // LONG_DOUBLE, C_DOUBLE_COMPLEX, CXX_DOUBLE_COMPLEX
            case 12, 36, 40 -> 16;
            // C_LONG_DOUBLE_COMPLEX, CXX_LONG_DOUBLE_COMPLEX
            case 37, 42 -> 32;
            // DOUBLE_INT, LONG_DOUBLE_INT, LONG_INT, SHORT_INT
            case 20, 21, 23, 24 ->
                throw new ProtocolException(
                        "datatype " + code + " is a padded pair, for which the classic client registers too little");
            default -> throw new ProtocolException("datatype " + Long.toUnsignedString(code) + " is unknown");
        };
    }
}
