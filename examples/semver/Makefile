# Each line of tests.txt is `ARGUMENTS => OUTPUT`. The results are printed as TAP.
check: semver
	@grep -v '^#' tests.txt | while read -r line; do \
	  test=$${line% => *}; expected=$${line##* => }; got=$$(eval ./semver "$$test"); \
	  if [ "$$got" = "$$expected" ]; then echo "ok - $$test"; \
	  else printf 'not ok - %s\n# expected %s, but got %s\n' "$$test" "$$expected" "$$got"; fi; \
	done | awk '{ print; fflush() } /^not ok/ { failed = 1 } END { exit failed }'

.PHONY: check
