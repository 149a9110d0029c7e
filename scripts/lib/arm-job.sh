# shellcheck shell=bash
# One run of scripts/test-arm, here or in the guest: two servers from ./bluejay, and two ranks.
# Usage: bash arm-job.sh TRANSPORT ADDRESS LIBRARY PROGRAM...
#
# It does without bluejay run, which would be one more JVM to emulate.
set -euo pipefail
transport=$1 address=$2 library=$3
shift 3

fail() {
  echo "$1; the servers said: $(<servers)" >&2
  exit 1
}

mpirun=(timeout 1500 mpirun --allow-run-as-root --host localhost:2 -n 2 --bind-to none --mca pml ob1
  --mca btl 'self,tcp' --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1)
export BLUEJAY_SECRET=$RANDOM$RANDOM BLUEJAY_PEER_TIMEOUT=300 BLUEJAY_CONNECT_TIMEOUT=300 BLUEJAY_MODE=always
echo "pages of $(getconf PAGESIZE) bytes"

touch servers
"${mpirun[@]}" bluejay/bin/bluejay serve --transport "$transport" --address "$address" --staging 4MiB \
  --peer-timeout 300 --verbose </dev/null &>servers &
trap 'kill $! 2>/dev/null || true' EXIT
until (($(grep -c ' listens at ' servers) == 2)); do
  kill -0 $! 2>/dev/null || fail "the servers did not start"
  sleep 3
done
echo "the servers are ready"

BLUEJAY_SERVERS=$(grep ' listens at ' servers | sort | cut -d ' ' -f 5 | paste -sd ,) \
  "${mpirun[@]}" -x LD_PRELOAD="$library" "$@" </dev/null || fail "the ranks failed"
trap - EXIT
wait $! || fail "the servers failed"
cat servers
