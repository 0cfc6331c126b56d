# Servers on loopback ports, for clients that cannot use a Unix socket.

JAVA=(java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData)
HOUR_MS=3600000

# on_a_free_port COMMAND...: runs it with $PORT set, until its server has had that port to itself.
# The range is below the kernel's own, and leaves room for a Cluster's bus, 10,000 higher.
on_a_free_port() {
    for _ in {1..10}; do
        PORT=$((10000 + RANDOM % 10000))
        ! "$@" || return 0
    done
    fail "no port would do for: $*"
}

# starts LOG READY_LINE COMMAND...: fails if it ends before it is ready.
starts() {
    in_background "$1" "${@:3}"
    TIMEOUT_SECONDS=60 eventually has_said_or_ended "$1" "$2"
    grep -q "$2" "$1" || fail "$3 did not start:" "$(<"$1")"
}

has_said_or_ended() { grep -q "$2" "$1" || ! kill -0 "$PID"; }

# start_tcp_redis [ARGUMENT...]: as start_redis, but REDIS_URL has a loopback port, for the peers.
start_tcp_redis() {
    export REDIS_SOCKET=$SCRATCH/redis.sock
    on_a_free_port redis_starts "$@"
    export REDIS_URL=redis://127.0.0.1:$PORT
}

redis_starts() {
    starts "$REDIS_SOCKET.log" 'eady to accept connections' redis-server --bind 127.0.0.1 \
        --port "$PORT" --unixsocket "$REDIS_SOCKET" --dir "$SCRATCH" --save '' "$@"
}

cluster_is_up() { contains "$(redis-cli -p "$1" cluster info)" cluster_state:ok; }

# Three masters. Sets REDIS_URL.
start_cluster() {
    local name port ports=()
    for name in one two three; do
        REDIS_SOCKET=$SCRATCH/$name.sock
        on_a_free_port redis_starts --cluster-enabled yes --cluster-config-file "$name.conf"
        ports+=("$PORT")
    done
    redis-cli --cluster create "${ports[@]/#/127.0.0.1:}" --cluster-yes >/dev/null
    for port in "${ports[@]}"; do
        eventually cluster_is_up "$port"
    done
    REDIS_URL=redis+cluster://127.0.0.1:$PORT
}

start_zookeeper() {
    on_a_free_port zookeeper_starts
    export ZOOKEEPER=127.0.0.1:$PORT
}

zookeeper_starts() {
    printf '%s\n' "clientPort=$PORT" clientPortAddress=127.0.0.1 "dataDir=$SCRATCH/zookeeper" \
        "maxSessionTimeout=$HOUR_MS" forceSync=no preAllocSize=1024 admin.enableServer=false \
        4lw.commands.whitelist=dump >"$SCRATCH/zoo.cfg"
    starts "$SCRATCH/zookeeper.log" 'Using checkIntervalMs' "${JAVA[@]}" \
        -cp /usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar \
        org.apache.zookeeper.server.ZooKeeperServerMain "$SCRATCH/zoo.cfg"
}
