#!/bin/bash
# Hive sources this before each start. It turns the flight sheet into hive.conf, with the password in
# hive.conf.pass and the extra flags, each ended by a zero byte, in hive.conf.flags. Nothing from the sheet is
# ever run or expanded by a shell.

# KEY VALUE. Refuses a value that would end its quotes or its line early.
adit_write_key() {
    local breaks_out='[[:cntrl:]]|"[[:blank:]]+[#;]'
    if [[ $2 =~ $breaks_out ]]; then
        echo "adit: the flight sheet's $1 holds a line break, or a quote followed by # or ;" >&2
        return 1
    fi
    [[ -z $2 ]] || printf '%s = "%s"\n' "$1" "$2"
}

# Hive writes "equihash 144/5" for equihash144_5.
adit_algo_name() {
    local name=${1,,}
    case $name in
    beamhashv3) echo beamhash3 ;;
    beamhashv2 | "equihash 150/5/3") echo beamhash2 ;;
    *) tr -d ' ' <<<"${name//\//_}" ;;
    esac
}

# Drops the comments from the extra arguments: from a # that begins a word outside quotes, to the end of its line.
adit_drop_comments() {
    local line before_comment='^(([^"'\''\\]|\\.|"[^"]*"|'\''[^'\'']*'\'')*[[:blank:]])?#'
    while IFS= read -r line; do
        while [[ $line =~ $before_comment ]]; do
            line=${BASH_REMATCH[1]}
        done
        printf '%s\n' "$line"
    done
}

# Hive's statistics come from the status endpoint, so it stays on even if the extra arguments turn it off.
adit_keep_endpoint() {
    local words
    mapfile -t -d '' words <"$CUSTOM_CONFIG_FILENAME.flags"
    if "$(dirname "${BASH_SOURCE[0]}")/adit" check-config --config "$CUSTOM_CONFIG_FILENAME" "${words[@]}" \
        2>/dev/null </dev/null | grep -x 'api = off' >/dev/null; then
        printf '%s\0' --api on >>"$CUSTOM_CONFIG_FILENAME.flags"
    fi
}

adit_write_config() {
    local urls url login=${CUSTOM_TEMPLATE-} password=${CUSTOM_PASS-} flags=${CUSTOM_USER_CONFIG-}
    login=${login#"${login%%[![:space:]]*}"}
    login=${login%"${login##*[![:space:]]}"}
    flags=${flags//$'\r'/}
    IFS=$' \t\r\n' read -r -d '' -a urls <<<"${CUSTOM_URL-}" || true

    echo "# Written from the flight sheet before each start."
    echo "api = on"
    echo "state-dir = ."
    adit_write_key algo "$(adit_algo_name "${CUSTOM_ALGO-}")" && adit_write_key user "$login" || return
    printf '%s' "$password" >"$CUSTOM_CONFIG_FILENAME.pass"
    [[ -z $password ]] || adit_write_key pass-file "$CUSTOM_CONFIG_FILENAME.pass" || return
    for url in "${urls[@]}"; do
        printf '\n[pool]\n'
        adit_write_key url "$url" || return
    done
    # xargs splits at spaces and honours quotes, as a shell would, but expands nothing.
    adit_drop_comments <<<"$flags" | xargs -r printf '%s\0' >"$CUSTOM_CONFIG_FILENAME.flags"
}

# After a failure there is no config, so that the rig cannot go on mining for the sheet before.
(umask 077 && adit_write_config >"$CUSTOM_CONFIG_FILENAME" && adit_keep_endpoint) ||
    ! rm -f "$CUSTOM_CONFIG_FILENAME"
