#!/usr/bin/env bash
# Usage: program.sh none|leaky|atomic [MARKUP]. Claims 100 in that way. MARKUP goes into a command.
set -eu

redis() { redis-cli -h "$REDIS_HOST" -p "$REDIS_PORT" "$@"; }
answer() { echo "$1" && exit; }

if [[ $1 == atomic ]]; then
    answer "$(redis EVAL "if tonumber(redis.call('GET', KEYS[1])) < 100 then return 'refused' end
        redis.call('DECRBY', KEYS[1], 100) return 'approved'" 1 6602)"
fi
if [[ $1 == leaky ]]; then
    [[ $(redis SET lock mine NX PX 60000) == OK ]] || answer busy
fi
balance=$(redis GET 6602)
((balance >= 100)) || answer refused
redis MSET 6602 $((balance - 100)) note "${2:-paid}" >/dev/null
if [[ $1 == leaky ]]; then
    redis DEL lock >/dev/null
fi
answer approved
