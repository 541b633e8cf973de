# Where the docs of popular packages are, if their archive and their own tag do not show it.
# packages.yaml, beside config.yaml, has the same form, and its entries replace these.
#
# A key is ECOSYSTEM:NAME, or ECOSYSTEM:NAME@MAJOR for docs that are of that major version only.
# A value is a location, or a list of locations to try in order. A location has:
#   git:    a repository. Without it, the package's own, at the release's tag.
#   ref:    a tag or branch of `git`. Without it, the default branch.
#   path:   the folder of the manual. Without it, the folder is found.
#   pages:  the folders below `path` to take pages from. Without it, all.
#   site:   a URL to crawl, in place of all the above.

npm:@babel/core:
  git: https://github.com/babel/website
  path: docs
npm:@nestjs/core:
  git: https://github.com/nestjs/docs.nestjs.com
  path: content
npm:@prisma/client: &prisma
  git: https://github.com/prisma/web
  path: apps/docs/content/docs/orm
npm:@tanstack/react-query:
  path: docs
  pages: [framework/react, reference, eslint]
npm:@testing-library/dom:
  git: https://github.com/testing-library/testing-library-docs
  path: docs
  pages: [dom-testing-library, queries]
npm:@testing-library/react:
  git: https://github.com/testing-library/testing-library-docs
  path: docs
  pages: [react-testing-library, dom-testing-library, queries]
npm:@testing-library/user-event:
  git: https://github.com/testing-library/testing-library-docs
  path: docs/user-event
npm:astro:
  git: https://github.com/withastro/docs
  path: src/content/docs/en
npm:axios:
  - path: docs
  - git: https://github.com/axios/axios-docs
    path: posts/en
npm:drizzle-orm:
  git: https://github.com/drizzle-team/drizzle-orm-docs
  path: src/content/docs
npm:express@4:
  git: https://github.com/expressjs/expressjs.com
  path: src/content
  pages: [api/4x, docs/en/4x, pages/en/advanced, pages/en/guide]
npm:express@5:
  git: https://github.com/expressjs/expressjs.com
  path: src/content
  pages: [api/5x, docs/en/5x, pages/en/advanced, pages/en/guide]
npm:hono:
  git: https://github.com/honojs/website
  path: docs
npm:preact@10:
  git: https://github.com/preactjs/preact-www
  path: content/en/guide/v10
npm:preact@11:
  git: https://github.com/preactjs/preact-www
  path: content/en/guide/v11
npm:prisma: *prisma
npm:react:
  git: &react https://github.com/reactjs/react.dev
  path: src/content
  pages: [learn, reference, warnings]
npm:react@18:
  git: *react
  ref: v18
  path: src/content
  pages: [learn, reference, warnings]
npm:react-dom:
  git: *react
  path: src/content/reference/react-dom
npm:react-dom@18:
  git: *react
  ref: v18
  path: src/content/reference/react-dom
npm:react-hook-form:
  git: https://github.com/react-hook-form/documentation
  path: src/content
npm:swr:
  git: https://github.com/vercel/swr-site
  path: content/docs
npm:tailwindcss:
  git: https://github.com/tailwindlabs/tailwindcss.com
  path: src/docs
npm:typescript:
  git: https://github.com/microsoft/TypeScript-Website
  path: packages/documentation/copy/en
npm:vue:
  git: https://github.com/vuejs/docs
  path: src
npm:vue@2:
  git: https://github.com/vuejs/v2.vuejs.org
  path: src/v2
npm:webpack:
  git: https://github.com/webpack/webpack.js.org
  path: src/content
  pages: [api, concepts, configuration, guides, loaders, migrate, plugins]
pypi:polars:
  path: docs/source
