# Generated from the command line's definition by `make docs`. Do not edit.
_pulpie() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]}
    local command= flags= words= paths=
    ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
    # bash splits --flag=value at the sign.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}
    case $command in
        '') flags='--version -h --help' words='get save crawl sync ls grep cat rm mcp' ;;
        get)
            flags='--url -o --output -j --jobs --json --max-chars --offset --query --max-tokens --engine --model --converter --select --drop --precision --recall --no-recipes --max-nesting --allow-private --allow-host --only-host --block-network -H --header --cookie --cookie-file --user-agent --prefer-html --proxy --ca-cert --insecure --timeout --retries --connections --max-wait --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb -h --help'
            case $before in
                --url|-j|--jobs|--max-chars|--offset|--query|--max-tokens|--model|--select|--drop|--max-nesting|--allow-host|--only-host|--block-network|-H|--header|--cookie|--user-agent|--proxy|--timeout|--retries|--connections|--max-wait|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb) ;;
                -o|--output|--cookie-file|--ca-cert) paths=files ;;
                --engine) words='auto builtin pulpie' ;;
                --converter) words='native html2text' ;;
                *) paths=files ;;
            esac ;;
        save)
            flags='-d --directory --filename --url --force -j --jobs --json --engine --model --converter --select --drop --precision --recall --no-recipes --max-nesting --allow-private --allow-host --only-host --block-network -H --header --cookie --cookie-file --user-agent --prefer-html --proxy --ca-cert --insecure --timeout --retries --connections --max-wait --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --filename|--url|-j|--jobs|--model|--select|--drop|--max-nesting|--allow-host|--only-host|--block-network|-H|--header|--cookie|--user-agent|--proxy|--timeout|--retries|--connections|--max-wait|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb) ;;
                --engine) words='auto builtin pulpie' ;;
                --converter) words='native html2text' ;;
                --cookie-file|--ca-cert) paths=files ;;
                *) paths=files ;;
            esac ;;
        crawl)
            flags='-d --directory --json --max-pages --path-prefix --max-depth --include --exclude --all-languages --all-versions --allow-endless --images --ad-host --allow-ads --delay -j --jobs --ignore-robots --prune --force --strict --dry-run --engine --model --converter --select --drop --precision --recall --no-recipes --max-nesting --allow-private --allow-host --only-host --block-network -H --header --cookie --cookie-file --user-agent --prefer-html --proxy --ca-cert --insecure --timeout --retries --connections --max-wait --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --max-pages|--path-prefix|--max-depth|--include|--exclude|--ad-host|--delay|-j|--jobs|--model|--select|--drop|--max-nesting|--allow-host|--only-host|--block-network|-H|--header|--cookie|--user-agent|--proxy|--timeout|--retries|--connections|--max-wait|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb) ;;
                --engine) words='auto builtin pulpie' ;;
                --converter) words='native html2text' ;;
                --cookie-file|--ca-cert) paths=files ;;
                *) ;;
            esac ;;
        sync)
            flags='-f --file --json --check --force --strict --env -j --jobs --allow-private --allow-host --only-host --block-network -H --header --cookie --cookie-file --user-agent --prefer-html --proxy --ca-cert --insecure --timeout --retries --connections --max-wait --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb -h --help'
            case $before in
                -f|--file|--cookie-file|--ca-cert) paths=files ;;
                --env|-j|--jobs|--allow-host|--only-host|--block-network|-H|--header|--cookie|--user-agent|--proxy|--timeout|--retries|--connections|--max-wait|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb) ;;
                *) ;;
            esac ;;
        ls)
            flags='-d --directory --site --summary --json -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --site) ;;
                *) ;;
            esac ;;
        grep)
            flags='-d --directory --site -n --limit --semantic --json -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --site|-n|--limit) ;;
                *) ;;
            esac ;;
        cat)
            flags='-d --directory -s --section --outline --json --max-chars --offset --query --max-tokens -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                -s|--section|--max-chars|--offset|--query|--max-tokens) ;;
                *) paths=files ;;
            esac ;;
        rm)
            flags='-d --directory --site --dry-run --force --json -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --site) ;;
                *) paths=files ;;
            esac ;;
        mcp)
            flags='--root --engine --model --converter --select --drop --precision --recall --no-recipes --max-nesting --allow-private --allow-host --only-host --block-network -H --header --cookie --cookie-file --user-agent --prefer-html --proxy --ca-cert --insecure --timeout --retries --connections --max-wait --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb -h --help'
            case $before in
                --root) paths=folders ;;
                --engine) words='auto builtin pulpie' ;;
                --model|--select|--drop|--max-nesting|--allow-host|--only-host|--block-network|-H|--header|--cookie|--user-agent|--proxy|--timeout|--retries|--connections|--max-wait|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb) ;;
                --converter) words='native html2text' ;;
                --cookie-file|--ca-cert) paths=files ;;
                *) ;;
            esac ;;
    esac
    [[ $word == -* ]] && words=$flags paths=
    COMPREPLY=($(compgen -W "$words" -- "$word"))
    case $paths in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
    esac
}
complete -F _pulpie pulpie
