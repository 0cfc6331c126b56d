# make install and make uninstall. The Makefile includes this file. Paths may have spaces.
HEADERS     := dlock.h dlock.hpp
CMAKE_FILES := dlock-config.cmake dlock-config-version.cmake

install: all $(addprefix $(BUILD)/,dlock.pc reimbursed.service $(CMAKE_FILES) $(PROGRAMS:=.1))
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(addprefix $(BUILD)/,$(PROGRAMS))
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" $(addprefix lock/,$(HEADERS))
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/libdlock.a $(BUILD)/$(SONAME)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libdlock.so"
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)/pkgconfig" $(BUILD)/dlock.pc
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)/cmake/dlock" $(addprefix $(BUILD)/,$(CMAKE_FILES))
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" $(PROGRAMS:%=$(BUILD)/%.1)
	install -D -m 644 -t "$(DESTDIR)$(UNITDIR)" $(BUILD)/reimbursed.service

remove = rm -f $(foreach file,$(2),"$(DESTDIR)$(1)/$(file)")
uninstall:
	$(call remove,$(PREFIX)/bin,$(PROGRAMS))
	$(call remove,$(PREFIX)/include,$(HEADERS))
	$(call remove,$(LIBDIR),libdlock.a libdlock.so $(SONAME) pkgconfig/dlock.pc)
	$(call remove,$(LIBDIR)/cmake/dlock,$(CMAKE_FILES))
	$(call remove,$(MANDIR)/man1,$(PROGRAMS:=.1))
	$(call remove,$(UNITDIR),reimbursed.service)
	test ! -d "$(DESTDIR)$(LIBDIR)/cmake/dlock" || rmdir "$(DESTDIR)$(LIBDIR)/cmake/dlock"

# It is removed first, because `sudo make install` may have left one that belongs to root.
$(BUILD)/%: packaging/%.in FORCE
	@mkdir -p $(@D)
	rm -f $@
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; /^\(prefix\|libdir\)=/s| |\\ |g' \
	    -e 's|^libdir=$(subst $() ,\\\\ ,$(PREFIX))/|libdir=$${prefix}/|' \
	    -e 's|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; s|@LIBS@|$(LOCK_LIBS)|' \
	    -e "s|@LIBDIR_TO_INCLUDE@|$$(realpath -m --relative-to="$(LIBDIR)" "$(PREFIX)/include")|" $< > $@

SUMMARY_OF_reimbursed := serve expense claims under distributed locks
SUMMARY_OF_overspend  := see why distributed locks fail
SUMMARY_OF_dlock      := run a command under a distributed lock
$(BUILD)/%.1: $(BUILD)/% scripts/manual-page
	@mkdir -p $(@D)
	scripts/manual-page $< '$(SUMMARY_OF_$*)' > $@
