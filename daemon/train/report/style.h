/* The report's style sheet. */
#pragma once

#define REPORT_STYLE                                                                               \
    ":root{color-scheme:light dark;--ink:#1c2127;--dim:#626c77;--line:#dfe3e8;--tint:#f3f6f9;"     \
    "--paper:#fff;--blue:#0072b2}"                                                                 \
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ec;--dim:#9aa5b1;--line:#343b44;"          \
    "--tint:#20262d;--paper:#15191e;--blue:#56b4e9}}"                                              \
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"            \
    "max-width:1040px;margin:0 auto;padding:24px 20px 60px;overflow-wrap:break-word}"              \
    "h1{font-size:28px;margin:0}h2{margin:40px 0 8px}h3{margin:36px 0 4px;font-size:18px}"         \
    "p{margin:4px 0 14px;color:var(--dim);max-width:52em}figure{margin:0;min-width:0}"             \
    "figcaption{font-size:12px;color:var(--dim)}"                                                  \
    "figcaption b{display:block;font-size:14px;color:var(--ink)}"                                  \
    ".cards,.plots{display:grid;gap:14px;grid-template-columns:repeat(auto-fill,minmax(225px,1fr)" \
    ")}"                                                                                           \
    ".cards div{background:var(--tint);border-radius:8px;padding:12px 16px;color:var(--dim)}"      \
    ".cards b{display:block;font-size:20px;color:var(--ink)}"                                      \
    ".matrices{display:flex;flex-wrap:wrap;gap:20px 44px}.wide,.matrices figure{overflow-x:auto}"  \
    "table{border-collapse:collapse;width:100%;font-size:14px;font-variant-numeric:tabular-nums}"  \
    "td,th{padding:4px 9px;border-bottom:1px solid var(--line);font-weight:400}"                   \
    "td{text-align:right}td,.wide "                                                                \
    "th{white-space:nowrap}th,.text{text-align:left}.dim{color:var(--dim)}"                        \
    "tr:first-child>*{color:var(--dim);font-size:12px}.narrow{max-width:560px}.matrix{width:auto}" \
    ".shown{background:var(--tint)}.shown "                                                        \
    "th{font-weight:700}.bar,.range{width:22%;min-width:90px}"                                     \
    ".bar div{height:10px;background:var(--blue);border-radius:2px}"                               \
    ".range{position:relative;background:linear-gradient(var(--dim),var(--dim)) 50%/1px "          \
    "no-repeat}"                                                                                   \
    ".range *{position:absolute;top:50%;background:var(--blue)}"                                   \
    ".range div{height:4px;margin-top:-2px;opacity:.45}"                                           \
    ".range i{width:8px;height:8px;margin:-4px;border-radius:4px}"                                 \
    "svg{display:block;width:100%}text{font-size:11px;fill:var(--dim)}"                            \
    "path,polyline{fill:none}.grid{stroke:var(--line)}.edge{stroke:var(--dim)}"                    \
    ".dots{stroke:var(--blue);stroke-width:3.5;stroke-linecap:round;opacity:.7}"                   \
    ".bound{stroke:var(--dim);opacity:.45}"                                                        \
    ".cactus{display:flex;flex-wrap:wrap;gap:16px}.cactus svg{flex:1 1 520px;width:0}"             \
    "polyline{stroke:currentColor;stroke-width:1.3;stroke-linejoin:round}"                         \
    ".legend{list-style:none;margin:8px 0;padding:0;font-size:13px;flex:0 1 230px;min-width:0}"    \
    ".legend span{color:var(--dim)}"                                                               \
    ".legend i{display:inline-block;width:22px;margin:0 8px 4px 0;border-top:2px solid}"           \
    ".ours{color:var(--blue);stroke-width:3}i.ours{border-top-width:4px}"                          \
    ".best{color:var(--ink);stroke-dasharray:5 3}i.best{border-top-style:dashed}"                  \
    ".single{color:var(--ink)}.c0{color:#b59b00}.c1{color:#8c6d5a}.c2{color:#999}"                 \
    ".c3{color:#d55e00}.c4{color:#009e73}.c5{color:#cc79a7}.c6{color:#e69f00}.c7{color:#8f7ee7}"
