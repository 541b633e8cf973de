# Generated from the command line's definition by `make docs`. Do not edit.
_pulpie() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]}
    local command= flags= words= paths=
    ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
    # bash splits --flag=value at the sign.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}
    case $command in
        '') flags='--version -h --help' words='add get save crawl sync ls grep cat rm browse mcp serve share token status stop' ;;
        add)
            flags='--name -d --directory --global --agents --dry-run --json -q --quiet --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                --name|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                -d|--directory) paths=folders ;;
                --cookie-file|--ca-cert|--browser) paths=files ;;
                *) paths=files ;;
            esac ;;
        get)
            flags='-i --input-list --url -o --output --json --explain --cluster --format --frontmatter --fields --max-chars --offset --query --max-tokens -j --jobs --delay --restart --lang --only-with-metadata --skip-duplicates --engine --model --shared --converter --select --drop --precision --recall --no-recipes --max-nesting --detail --no-links --no-images --no-comments --dedupe --max-entries --ocr --ocr-language --max-archive-mb --caption-url --caption-model --transcript-url --transcript-model --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                -i|--input-list|-o|--output|--cookie-file|--ca-cert|--browser) paths=files ;;
                --url|--cluster|--fields|--max-chars|--offset|--query|--max-tokens|-j|--jobs|--delay|--lang|--model|--select|--drop|--max-nesting|--max-entries|--ocr-language|--max-archive-mb|--caption-url|--caption-model|--transcript-url|--transcript-model|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                --format) words='markdown text json csv xml tei chunks' ;;
                --engine) words='auto builtin pulpie' ;;
                --converter) words='native html2text' ;;
                --detail) words='minimal readable structured full raw' ;;
                *) paths=files ;;
            esac ;;
        save)
            flags='-i --input-list -d --directory --filename --url --force --json -j --jobs --delay --restart --lang --only-with-metadata --skip-duplicates --engine --model --shared --converter --select --drop --precision --recall --no-recipes --max-nesting --detail --no-links --no-images --no-comments --dedupe --max-entries --ocr --ocr-language --max-archive-mb --caption-url --caption-model --transcript-url --transcript-model --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                -i|--input-list|--cookie-file|--ca-cert|--browser) paths=files ;;
                -d|--directory) paths=folders ;;
                --filename|--url|-j|--jobs|--delay|--lang|--model|--select|--drop|--max-nesting|--max-entries|--ocr-language|--max-archive-mb|--caption-url|--caption-model|--transcript-url|--transcript-model|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                --engine) words='auto builtin pulpie' ;;
                --converter) words='native html2text' ;;
                --detail) words='minimal readable structured full raw' ;;
                *) paths=files ;;
            esac ;;
        crawl)
            flags='-d --directory --json -q --quiet -j --jobs --force --strict --no-index --max-pages --path-prefix --max-depth --include --exclude --documents --all-languages --all-versions --allow-endless --images --ad-host --allow-ads --delay --ignore-robots --prune --dry-run --engine --model --shared --converter --select --drop --precision --recall --no-recipes --max-nesting --detail --no-links --no-images --no-comments --dedupe --max-entries --ocr --ocr-language --max-archive-mb --caption-url --caption-model --transcript-url --transcript-model --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                -j|--jobs|--max-pages|--path-prefix|--max-depth|--include|--exclude|--ad-host|--delay|--model|--select|--drop|--max-nesting|--max-entries|--ocr-language|--max-archive-mb|--caption-url|--caption-model|--transcript-url|--transcript-model|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                --engine) words='auto builtin pulpie' ;;
                --converter) words='native html2text' ;;
                --detail) words='minimal readable structured full raw' ;;
                --cookie-file|--ca-cert|--browser) paths=files ;;
                *) ;;
            esac ;;
        sync)
            flags='-f --file --global --dry-run --json -q --quiet -j --jobs --force --strict --no-index --check --agents --env --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                -f|--file|--cookie-file|--ca-cert|--browser) paths=files ;;
                -j|--jobs|--env|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                *) ;;
            esac ;;
        ls)
            flags='-d --directory --source --site --summary --json -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --source|--site) ;;
                *) ;;
            esac ;;
        grep)
            flags='-d --directory --source --site -n --limit --max-chars --semantic --json -F --fixed-strings -e --regexp -E --extended-regexp -i --ignore-case -w --word-regexp -l --files-with-matches -c --count -C --context -B --before-context -A --after-context -r --recursive -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --source|--site|-n|--limit|--max-chars|-e|--regexp|-C|--context|-B|--before-context|-A|--after-context) ;;
                *) ;;
            esac ;;
        cat)
            flags='-d --directory --source -s --section --outline --all --json --max-chars --offset --query --max-tokens -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --source|-s|--section|--max-chars|--offset|--query|--max-tokens) ;;
                *) paths=files ;;
            esac ;;
        rm)
            flags='-d --directory --site --source --global --dry-run --force --json -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --site|--source) ;;
                *) paths=files ;;
            esac ;;
        browse)
            flags='-d --directory --engine --model --shared --converter --select --drop --precision --recall --no-recipes --max-nesting --detail --no-links --no-images --no-comments --dedupe --max-entries --ocr --ocr-language --max-archive-mb --caption-url --caption-model --transcript-url --transcript-model --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                -d|--directory) paths=folders ;;
                --engine) words='auto builtin pulpie' ;;
                --model|--select|--drop|--max-nesting|--max-entries|--ocr-language|--max-archive-mb|--caption-url|--caption-model|--transcript-url|--transcript-model|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                --converter) words='native html2text' ;;
                --detail) words='minimal readable structured full raw' ;;
                --cookie-file|--ca-cert|--browser) paths=files ;;
                *) ;;
            esac ;;
        mcp)
            flags='--root --engine --model --shared --converter --select --drop --precision --recall --no-recipes --max-nesting --detail --no-links --no-images --no-comments --dedupe --max-entries --ocr --ocr-language --max-archive-mb --caption-url --caption-model --transcript-url --transcript-model --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                --root) paths=folders ;;
                --engine) words='auto builtin pulpie' ;;
                --model|--select|--drop|--max-nesting|--max-entries|--ocr-language|--max-archive-mb|--caption-url|--caption-model|--transcript-url|--transcript-model|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                --converter) words='native html2text' ;;
                --detail) words='minimal readable structured full raw' ;;
                --cookie-file|--ca-cert|--browser) paths=files ;;
                *) ;;
            esac ;;
        serve)
            flags='--host --port --public-url --require-token --owner-only --idle-timeout --max-concurrent --max-queue --rate-limit --share-days --engine --model --shared --converter --select --drop --precision --recall --no-recipes --max-nesting --detail --no-links --no-images --no-comments --dedupe --max-entries --ocr --ocr-language --max-archive-mb --caption-url --caption-model --transcript-url --transcript-model --allow-private --allow-host --only-host --block-network -H --header --cookie --auth-host --cookie-file --user-agent --contact --prefer-html --prefer-markdown --proxy --ca-cert --insecure --timeout --retries --connections --max-rate --max-retry-after --max-redirects --max-html-mb --max-document-mb --no-cache --cache-ttl --max-cache-mb --render --no-render --scroll --wait --browser -h --help'
            case $before in
                --host|--port|--public-url|--idle-timeout|--max-concurrent|--max-queue|--rate-limit|--share-days|--model|--select|--drop|--max-nesting|--max-entries|--ocr-language|--max-archive-mb|--caption-url|--caption-model|--transcript-url|--transcript-model|--allow-host|--only-host|--block-network|-H|--header|--cookie|--auth-host|--user-agent|--contact|--proxy|--timeout|--retries|--connections|--max-rate|--max-retry-after|--max-redirects|--max-html-mb|--max-document-mb|--cache-ttl|--max-cache-mb|--scroll|--wait) ;;
                --engine) words='auto builtin pulpie' ;;
                --converter) words='native html2text' ;;
                --detail) words='minimal readable structured full raw' ;;
                --cookie-file|--ca-cert|--browser) paths=files ;;
                *) ;;
            esac ;;
        share)
            flags='--json -h --help'
            case $before in
                *) ;;
            esac ;;
        token)
            flags='--json -h --help'
            case $before in
                *) ;;
            esac ;;
        status)
            flags='--json -h --help'
            case $before in
                *) ;;
            esac ;;
        stop)
            flags='--json -h --help'
            case $before in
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
