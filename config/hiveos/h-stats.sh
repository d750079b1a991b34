#!/bin/bash
# Hive's agent sources this and then reads $khs and $stats, so it must neither exit nor wait long.

# Prints the running miner's status. The extra flags may have moved its endpoint, so check-config is asked.
adit_fetch_status() (
    cd "$(dirname "${BASH_SOURCE[0]}")" || return
    # shellcheck source=config/hiveos/h-manifest.conf
    . ./h-manifest.conf
    mapfile -t -d '' flags <"$CUSTOM_CONFIG_FILENAME.flags"
    address=$(./adit check-config --config "$CUSTOM_CONFIG_FILENAME" "${flags[@]}" 2>/dev/null |
        sed -n 's/^api = //p')
    timeout 5 ./adit status --json --api "$address"
)

# "ar" holds the accepted and the rejected shares, then the invalid results in all and by card.
# shellcheck disable=SC2016
stats=$(adit_fetch_status | jq -c '
    def from_hex: explode | reduce .[] as $c (0; . * 16 + $c - (if $c > 57 then 87 else 48 end));
    def hive_name:
        {beamhash3: "beamhashv3", beamhash2: "equihash 150/5/3", beamhash1: "equihash 150/5",
         equihash200_9: "equihash", sha256d: "sha256"}[.]
        // (split("_") | join("/") | split("equihash") | join("equihash "));
    {
        hs: [.devices[].rate],
        hs_units: "hs",
        temp: [.devices[] | .celsius // 0],
        fan: [.devices[] | .fan_percent // 0],
        uptime: (.uptime_seconds | floor),
        ar: [.shares.accepted, .shares.rejected + .shares.stale, ([.devices[].invalid] | add // 0),
             ([.devices[].invalid | tostring] | join(";"))],
        algo: (.algo | hive_name),
        bus_numbers: [.devices[].pci | if . then split(":")[1] | from_hex else null end],
        ver: .version
    }') || true
stats=${stats:-null}
# shellcheck disable=SC2034
khs=$(jq '(.hs // [] | add // 0) / 1000' <<<"$stats")
