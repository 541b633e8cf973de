detect: "#module-header"
content: "#content:has(> #module-header)"
drop: ["#table-of-contents", "#synopsis", "#module-header > p.caption", a.link, a.selflink]
