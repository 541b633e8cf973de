detect: .redoc-wrap
content: .redoc-wrap .api-content
drop: ['.api-info p:has(> a[href^="blob:"])']
