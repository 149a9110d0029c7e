package dev.bluejay.transport;

class OfiTcpTransportTest extends TransportContract {
    @Override
    String provider() {
        return "ofi+tcp";
    }
}
