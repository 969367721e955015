# Runs before each command in a sandbox that gives every command a network of its own, and ends with that command.
# It brings granted ports in through the sandbox's proxy, and shares the command's own servers through sockets in
# $PAIR_WATCH_PORTS: PORT leads to the server, and PORT.alive answers for as long as it is shared.
[[ $HTTP_PROXY =~ ^http://((.+)@)?[^:]+:([0-9]+) ]] || exit 0
proxy="proxyport=${BASH_REMATCH[3]}${BASH_REMATCH[2]:+,proxyauth=${BASH_REMATCH[2]}}"
not_ours=" ${BASH_REMATCH[3]} ${ALL_PROXY##*:} 1080 $PAIR_WATCH_GRANTED_PORTS "
mkdir -p "$PAIR_WATCH_PORTS" && cd "$PAIR_WATCH_PORTS" || exit 0
shopt -s nullglob
declare -A brought shared listening

find_listeners() {
  listening=()
  local address state port
  while read -r _ address _ state _; do
    [[ $state == 0A ]] && port=$((16#${address##*:})) && listening[$port]=$address
  done < <(cat /proc/net/tcp /proc/net/tcp6)
}

bring_in() {
  socat "TCP4-LISTEN:$1,bind=127.0.0.1,fork,reuseaddr" "$2" &
  brought[$1]=$!
  for _ in {1..200}; do
    find_listeners
    [[ ${listening[$1]} ]] || ! kill -0 $! && break
    sleep 0.01
  done
}

bring_in_shared() {
  for port in *.alive; do
    port=${port%.alive}
    [[ ${brought[$port]}${shared[$port]}${listening[$port]} ]] && continue
    socat -u /dev/null "UNIX-CONNECT:$port.alive" && bring_in "$port" "UNIX-CONNECT:$port"
  done
  for port in "${!brought[@]}"; do
    [[ -S $port.alive || $not_ours == *" $port "* ]] && continue
    kill "${brought[$port]}" && wait "${brought[$port]}"
    unset "brought[$port]" "listening[$port]"
  done
}

share_own() {
  for port in "${!listening[@]}"; do
    # From 32768 the system hands ports out by itself, mostly to tests.
    [[ ${brought[$port]}${shared[$port]} || $not_ours == *" $port "* ]] || ((port < 1024 || port > 32767)) && continue
    [[ ${listening[$port]} == *01000000:???? ]] && server="TCP6:[::1]" || server=TCP4:127.0.0.1
    socat "UNIX-LISTEN:$port,fork,unlink-early" "$server:$port" &
    shared[$port]=$!
    socat "UNIX-LISTEN:$port.alive,fork,unlink-early" PIPE &
    shared[$port]+=" $!"
  done
  for port in "${!shared[@]}"; do
    [[ ${listening[$port]} ]] && continue
    kill ${shared[$port]}
    rm -f "$port" "$port.alive"
    unset "shared[$port]"
  done
}

for port in $PAIR_WATCH_GRANTED_PORTS; do bring_in "$port" "PROXY:127.0.0.1:127.0.0.1:$port,$proxy"; done
bring_in_shared
while sleep 0.3; do
  find_listeners
  share_own
  bring_in_shared
done &
